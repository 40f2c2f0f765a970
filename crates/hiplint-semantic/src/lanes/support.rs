//! Knows the names of the header that `port` writes to give every GPU 32-lane warps.

use hiplint_syntax::Token;

pub const NAMESPACE: &str = "warp32";
/// The one function of the header that follows the hardware's width.
pub const NATIVE_MASK: &str = "native_full_mask";

/// Whether the token opens a name such as `warp32::ballot_sync`.
pub fn pins_lanes(token: Token<'_>) -> bool {
    token.is(NAMESPACE)
        && token.next().is_some_and(|next| next.is("::") && !next.precedes(NATIVE_MASK))
}

/// Whether the token is the last word of such a name.
pub(super) fn is_pinned_name(name: Token<'_>) -> bool {
    name.qualifier().is_some_and(pins_lanes)
}
