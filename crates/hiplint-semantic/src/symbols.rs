//! Which of the project's declarations a name refers to, and which names refer to one.

use hiplint_project::{Definitions, File};
use hiplint_syntax::{Item, ItemKind, Token};

/// The items that a name may refer to, going by its qualifier and the types around it. The
/// name may stand in another file. A local variable is not looked for: see `Token::variable`.
pub fn resolve<'p>(file: File<'p>, name: Token<'p>) -> Definitions<'p> {
    let home = file.of(name);
    let mut found = file.definitions_in(name.text(), home.own_scope());
    if found.is_empty() {
        found = file.definitions(name.text());
    }
    let best = found.iter().map(|definition| fit(name, definition.item)).max().flatten();
    found.retain(|definition| {
        definition.item.kind() == ItemKind::Macro
            || (best.is_some() && fit(name, definition.item) == best)
    });
    found
}

/// The files that can see an item: those that include it, or a declaration of it.
pub fn viewers<'p>(file: File<'p>, item: Item<'p>) -> impl Iterator<Item = File<'p>> {
    let home = file.of(item);
    let mut declaring = vec![home];
    if let Some(name) = item.name().filter(|_| item.kind() == ItemKind::Function) {
        let namesakes = file.definitions_in(name.text(), home.own_scope()).into_iter();
        let prototypes = namesakes.filter(|d| d.item.kind() == ItemKind::Prototype);
        declaring.extend(prototypes.map(|definition| file.of(definition.item)));
    }
    let mut seen = rustc_hash::FxHashSet::default();
    declaring.into_iter().flat_map(File::dependents).filter(move |&other| seen.insert(other))
}

/// Each token that may refer to an item, other than declarations, nearest files first.
pub fn references<'p>(file: File<'p>, item: Item<'p>) -> impl Iterator<Item = Token<'p>> {
    let name = item.name().map_or("", Token::text);
    let files = viewers(file, item).filter(move |other| other.mentions(name));
    files.flat_map(move |other| other.syntax().occurrences(name)).filter(move |&token| {
        let is_macro = item.kind() == ItemKind::Macro;
        token.declared_item().is_none()
            && (is_macro || (token.variable().is_none() && fit(token, item).is_some()))
    })
}

fn owners(item: Item<'_>) -> impl Iterator<Item = Item<'_>> {
    std::iter::successors(item.owner(), |owner| owner.owner())
}

/// How well a name fits an item that is spelt like it, or `None` if it cannot mean that item.
fn fit(name: Token<'_>, item: Item<'_>) -> Option<u8> {
    let is_class = |owner: &Item<'_>| owner.kind() == ItemKind::Type && !owner.tokens().has("enum");
    let class = owners(item).find(is_class);
    let is_called =
        |owner: Item<'_>, word: Token<'_>| owner.name().is_some_and(|own| own.is(word.text()));
    if name.is_member() {
        let is_out_of_line = item.name().and_then(Token::qualifier).is_some();
        return (class.is_some() || is_out_of_line).then_some(1);
    }
    if name.follows("::") {
        let qualifier = name.qualifier();
        let is_standard = qualifier.is_some_and(|word| word.is("std"));
        let matches =
            qualifier.is_some_and(|word| owners(item).any(|owner| is_called(owner, word)));
        return if matches { Some(2) } else { (!is_standard).then_some(1) };
    }
    let (Some(class), Some(user)) = (class, name.item()) else { return Some(2) };
    let user_class = user.name().and_then(Token::qualifier);
    if owners(user).any(|owner| owner == class)
        || user_class.is_some_and(|word| is_called(class, word))
    {
        return Some(3);
    }
    // It may be inherited.
    (user_class.is_some() || owners(user).any(|owner| is_class(&owner))).then_some(1)
}
