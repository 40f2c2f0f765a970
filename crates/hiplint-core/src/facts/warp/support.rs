//! Knows the header that `port` writes to give every GPU 32-lane warps.

use hiplint_syntax::Token;

use crate::File;

pub(crate) const FILE_STEM: &str = "hiplint_warp";
pub(crate) const NAMESPACE: &str = "warp32";
/// The one function of the header that follows the hardware's width.
pub(crate) const NATIVE_MASK: &str = "native_full_mask";

impl File<'_> {
    pub(crate) fn is_support_header(self) -> bool {
        let name = self.path().rsplit('/').next().unwrap_or_default();
        name.starts_with(FILE_STEM) && is_its_text(self.text())
    }
}

pub(crate) fn is_its_text(text: &str) -> bool {
    text.contains("namespace warp32")
}

/// Whether the token opens a name such as `warp32::ballot_sync`.
pub(crate) fn pins_lanes(token: Token<'_>) -> bool {
    token.is(NAMESPACE)
        && token.next().is_some_and(|next| next.is("::") && !next.precedes(NATIVE_MASK))
}
