//! Whether AMD builds use a helper at all.

use hiplint_syntax::{Item, ItemKind, Token};

use crate::{File, Route};

/// How many helpers may stand between a use and the code that AMD compiles.
const MAX_HELPERS: u32 = 8;

impl<'p> File<'p> {
    /// Whether a macro or a function is used, but only by code that AMD skips.
    pub fn is_used_only_by_nvidia(self, item: Item<'p>) -> bool {
        self.has_only_nvidia_uses(item, &mut { MAX_HELPERS })
    }

    fn has_only_nvidia_uses(self, item: Item<'p>, fuel: &mut u32) -> bool {
        let name = item.name().map_or("", Token::text);
        let is_in_overload =
            |token: Token<'p>| token.item().and_then(Item::name).is_some_and(|own| own.is(name));
        let uses = self.references(item).filter(|&it| !it.follows("undef") && !is_in_overload(it));
        let mut uses = uses.peekable();
        uses.peek().is_some()
            && uses.all(|token| {
                let user = self.of(token);
                if user.route() == Route::NvidiaOnly || !user.presence(token).on_amd() {
                    return true;
                }
                let is_helper = |item: &Item<'p>| {
                    matches!(item.kind(), ItemKind::Function | ItemKind::Macro)
                        && !self.is_kernel(*item)
                };
                let Some(helper) = token.item().filter(|item| *fuel > 0 && is_helper(item)) else {
                    return false;
                };
                *fuel -= 1;
                self.has_only_nvidia_uses(helper, fuel)
            })
    }
}
