//! Whether a call has as many arguments as a function takes.

use std::ops::RangeInclusive;

use hiplint_project::{Definition, File};
use hiplint_syntax::{Item, ItemKind, Launch, Token, Tokens};

use super::scope::{Scope, is_function, type_name};

/// What a name is called with, found without parsing.
pub(crate) fn arguments_of(name: Token<'_>) -> Option<Tokens<'_>> {
    let open = name.next()?.closing_angle().unwrap_or(name).next()?;
    match Launch::opened_by(open) {
        Some(launch) => launch.arguments(),
        None => open.inside().filter(|_| open.is("(")),
    }
}

/// `namesakes` may hold a prototype that gives the function its default arguments.
pub(super) fn accepts<'p>(
    file: File<'p>,
    function: Item<'p>,
    arguments: Tokens<'p>,
    namesakes: &[Definition<'p>],
) -> bool {
    let Some(parameters) = function.parameter_list() else { return true };
    // In `f(a < b, c > d)` the angle brackets may be comparisons.
    let given = parts(arguments).len()..=arguments.macro_arguments().len();
    let fits = |item: Item<'p>| {
        let taken = arity(item);
        given.start() <= taken.end() && taken.start() <= given.end()
    };
    fits(function)
        || namesakes.iter().any(|other| fits(other.item) && redeclares(other.item, function))
        || arguments.has("...")
        || may_hide_commas(file, arguments)
        || may_hide_commas(file, parameters)
}

/// Whether both may declare one function.
pub(crate) fn redeclares(one: Item<'_>, other: Item<'_>) -> bool {
    let count = |item: Item<'_>| item.parameter_list().map(|list| parts(list).len());
    is_function(one)
        && is_function(other)
        && match (one.kind(), other.kind()) {
            (ItemKind::Function, ItemKind::Function) => false,
            (ItemKind::Prototype, ItemKind::Prototype) => type_names(one).eq(type_names(other)),
            _ => true,
        }
        && count(one) == count(other)
        && Scope::declaring(one).is(&Scope::declaring(other))
}

fn type_names(function: Item<'_>) -> impl Iterator<Item = &str> {
    function.parameter_list().into_iter().flat_map(parts).filter_map(type_name).map(Token::text)
}

fn parts(list: Tokens<'_>) -> Vec<Tokens<'_>> {
    if list.single().is_some_and(|word| word.is("void")) { Vec::new() } else { list.arguments() }
}

fn arity(function: Item<'_>) -> RangeInclusive<usize> {
    let parameters = function.parameter_list().map(parts).unwrap_or_default();
    let has = |parameter: &Tokens<'_>, text| parameter.outside_templates().any(|it| it.is(text));
    let required = parameters.iter().take_while(|it| !has(it, "=") && !has(it, "...")).count();
    required..=if parameters.iter().any(|it| has(it, "...")) {
        usize::MAX
    } else {
        parameters.len()
    }
}

/// Whether the preprocessor may change the length of the list.
fn may_hide_commas<'p>(file: File<'p>, list: Tokens<'p>) -> bool {
    let is_list = |item: Item<'p>| {
        let replacement = item.value().filter(|_| item.kind() == ItemKind::Macro);
        replacement.is_some_and(|it| {
            it.is_empty() || it.top_level().any(|token| token.is(",") || token.is("__VA_ARGS__"))
        })
    };
    let home = file.of(list);
    let is_list_macro = |word: Token<'p>| {
        word.is("__VA_ARGS__")
            || (word.variable().is_none()
                && home
                    .definitions_in(word.text(), home.own_scope())
                    .iter()
                    .any(|d| is_list(d.item)))
    };
    let ends_part = |word: &Token<'p>| {
        let last =
            word.next().filter(|open| open.is("(")).and_then(Token::partner).unwrap_or(*word);
        word.is_identifier() && (last.precedes(",") || list.last() == Some(last))
    };
    list.text().lines().skip(1).any(|line| line.trim_start().starts_with('#'))
        || list.top_level().filter(ends_part).any(is_list_macro)
}
