//! Knows the headers that `port` writes: one gives every GPU 32-lane warps, and one has stand-ins.

use crate::File;

pub const FILE_STEM: &str = "hiplint_warp";
pub const STAND_INS_STEM: &str = "hiplint_stand_ins";
/// The line by which the header of stand-ins is known, and above which it grows.
pub const STAND_INS_END: &str = "// hiplint adds stand-ins above this line.";

impl File<'_> {
    /// Whether it is either of them. Their code is neither checked nor ported.
    pub fn is_support_header(self) -> bool {
        self.is_warp_header() || self.is_stand_in_header()
    }

    pub fn is_warp_header(self) -> bool {
        self.file_name().starts_with(FILE_STEM) && self.marks().has_support_namespace
    }

    pub fn is_stand_in_header(self) -> bool {
        self.file_name().starts_with(STAND_INS_STEM) && self.marks().has_stand_ins
    }
}

pub fn is_its_text(text: &str) -> bool {
    memchr::memmem::find(text.as_bytes(), b"namespace warp32").is_some()
}
