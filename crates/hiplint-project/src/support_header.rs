//! Knows the header that `port` writes to give every GPU 32-lane warps.

use crate::File;

pub const FILE_STEM: &str = "hiplint_warp";

impl File<'_> {
    pub fn is_support_header(self) -> bool {
        self.file_name().starts_with(FILE_STEM) && is_its_text(self.text())
    }
}

pub fn is_its_text(text: &str) -> bool {
    text.contains("namespace warp32")
}
