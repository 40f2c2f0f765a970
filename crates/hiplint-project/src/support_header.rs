//! Knows the header that `port` writes to give every GPU 32-lane warps.

use crate::File;

pub const FILE_STEM: &str = "hiplint_warp";

impl File<'_> {
    pub fn is_support_header(self) -> bool {
        self.file_name().starts_with(FILE_STEM) && self.marks().has_support_namespace
    }
}

pub fn is_its_text(text: &str) -> bool {
    memchr::memmem::find(text.as_bytes(), b"namespace warp32").is_some()
}
