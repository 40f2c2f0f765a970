//! Whether AMD builds use a helper at all.

use hiplint_project::{File, FileKind, NameHash, Route};
use hiplint_syntax::{Item, ItemKind, Token, limits};

use crate::{sides, symbols};

/// Whether a macro or a function is used, but only by code that AMD skips.
pub fn is_used_only_by_nvidia<'p>(file: File<'p>, item: Item<'p>) -> bool {
    has_only_nvidia_uses(file, item, &mut { limits::USE_HELPERS })
}

/// The likely uses of a macro whose header no source includes, as a script pastes it into
/// another. They are those of its copies, or, if the pasted file is not in the project, those in
/// files that include a missing header and see no definition.
pub fn uses_once_pasted<'p>(file: File<'p>, item: Item<'p>) -> impl Iterator<Item = Token<'p>> {
    let (home, name) = (file.of(item), item.name().map_or("", Token::text));
    let is_part = item.kind() == ItemKind::Macro && home.dependents().all(File::is_header);
    let sources = move || {
        let all = is_part.then(|| file.project().files_of_kind(FileKind::Source));
        all.into_iter().flatten().filter(move |&each| each != home)
    };
    let hash = NameHash::of(name);
    let words = |item: Item<'p>| item.tokens().iter().map(Token::text);
    let namesakes = sources().filter(|each| each.may_define(hash));
    let copies: Vec<Item<'p>> = (namesakes.flat_map(|each| each.items_named(name, hash)))
        .filter(|&other| words(other).eq(words(item)))
        .collect();
    let lacks_definition = move |each: &File<'p>| {
        each.includes().any(|(include, own)| include.is_quoted && own.is_none())
            && each.mentions(name)
            && each.definitions(name).is_empty()
    };
    let blind = copies.is_empty().then(|| sources().filter(lacks_definition));
    let blind = blind.into_iter().flatten().flat_map(move |each| each.syntax().occurrences(name));
    copies.into_iter().flat_map(move |copy| symbols::references(file, copy)).chain(blind)
}

fn has_only_nvidia_uses<'p>(file: File<'p>, item: Item<'p>, fuel: &mut u32) -> bool {
    let name = item.name().map_or("", Token::text);
    let is_in_overload =
        |token: Token<'p>| token.item().and_then(Item::name).is_some_and(|own| own.is(name));
    let uses = symbols::references(file, item)
        .chain(uses_once_pasted(file, item))
        .filter(|&it| !it.follows("undef") && !is_in_overload(it));
    let mut uses = uses.peekable();
    uses.peek().is_some()
        && uses.all(|token| {
            let user = file.of(token);
            if user.route() == Route::NvidiaOnly || !user.presence(token).on_amd() {
                return true;
            }
            let is_helper = |item: &Item<'p>| {
                matches!(item.kind(), ItemKind::Function | ItemKind::Macro)
                    && !sides::is_kernel(file, *item)
            };
            let Some(helper) = token.item().filter(|item| *fuel > 0 && is_helper(item)) else {
                return false;
            };
            *fuel -= 1;
            has_only_nvidia_uses(file, helper, fuel)
        })
}
