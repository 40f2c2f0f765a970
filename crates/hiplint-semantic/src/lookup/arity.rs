//! Whether a call has as many arguments as a function takes.

use std::cell::Cell;
use std::sync::OnceLock;

use hiplint_project::{Definitions, File, NameHash};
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

/// Drops the functions that cannot take so many arguments.
pub(super) fn keep_callable<'p>(
    file: File<'p>,
    arguments: Tokens<'p>,
    found: &mut Definitions<'p>,
) {
    if arguments.top_level().any(|it| it.is("...") || it.is("__VA_ARGS__")) {
        return;
    }
    // In `f(a < b, c > d)` the angle brackets may be comparisons.
    let (fewest, most) = (count(arguments), arguments.macro_arguments().len());
    // Namesakes come file by file, so the last one's home is quickest to ask.
    let home = Cell::new(file);
    let fits = |item: Item<'p>| {
        !is_function(item) || {
            home.update(|home| home.of(item));
            let taken = Arity::of(home.get(), item);
            taken.required <= most && (taken.is_variadic || fewest <= taken.declared)
        }
    };
    if found.iter().all(|it| fits(it.item)) {
        return;
    }
    let fitting: Vec<_> =
        found.iter().map(|it| it.item).filter(|&it| is_function(it) && fits(it)).collect();
    let is_uncounted =
        |item: Item<'p>| item.parameter_list().is_some_and(|it| may_hide_commas(file, it));
    if fitting.is_empty() && may_hide_commas(file, arguments) {
        return;
    }
    // A prototype may give a function its default arguments.
    let has_defaults = |item: Item<'p>| {
        let declared = Arity::of(file, item).declared;
        fitting
            .iter()
            .any(|&other| Arity::of(file, other).declared == declared && redeclares(other, item))
    };
    found.retain(|it| {
        fits(it.item) || has_defaults(it.item) || (fitting.is_empty() && is_uncounted(it.item))
    });
}

#[derive(Clone, Copy)]
struct Arity {
    required: usize,
    declared: usize,
    is_variadic: bool,
}

/// By the index of each item of a file.
#[derive(Default)]
struct Arities(OnceLock<Box<[OnceLock<Packed>]>>);

/// The fields of an [`Arity`], in order.
type Packed = (u8, u8, bool);

impl Arity {
    fn of<'p>(file: File<'p>, function: Item<'p>) -> Self {
        let home = file.of(function);
        let all = home
            .text_table::<Arities>()
            .0
            .get_or_init(|| home.syntax().items().map(|_| OnceLock::new()).collect());
        let &(required, declared, is_variadic) = all[function.index()].get_or_init(|| {
            let parameters = function.parameter_list().map(parts).unwrap_or_default();
            let has =
                |parameter: &Tokens<'_>, text| parameter.outside_templates().any(|it| it.is(text));
            let required =
                parameters.iter().take_while(|it| !has(it, "=") && !has(it, "...")).count();
            match (required.try_into(), parameters.len().try_into()) {
                (Ok(required), Ok(declared)) => {
                    (required, declared, parameters.iter().any(|it| has(it, "...")))
                }
                _ => (0, u8::MAX, true),
            }
        });
        Self { required: required.into(), declared: declared.into(), is_variadic }
    }
}

/// Whether both may declare one function.
pub(crate) fn redeclares(one: Item<'_>, other: Item<'_>) -> bool {
    is_function(one)
        && is_function(other)
        && match (one.kind(), other.kind()) {
            (ItemKind::Function, ItemKind::Function) => false,
            (ItemKind::Prototype, ItemKind::Prototype) => type_names(one).eq(type_names(other)),
            _ => true,
        }
        && one.parameter_list().map(count) == other.parameter_list().map(count)
        && Scope::declaring(one).is(&Scope::declaring(other))
}

fn type_names(function: Item<'_>) -> impl Iterator<Item = &str> {
    function.parameter_list().into_iter().flat_map(parts).filter_map(type_name).map(Token::text)
}

fn parts(list: Tokens<'_>) -> Vec<Tokens<'_>> {
    if list.single().is_some_and(|word| word.is("void")) { Vec::new() } else { list.arguments() }
}

fn count(list: Tokens<'_>) -> usize {
    parts(list).len()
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
        let hash = NameHash::of(word.text());
        let defining = home.own_scope().filter(|(header, _)| header.may_define(hash));
        defining.flat_map(|(header, _)| header.items_named(word.text(), hash)).any(is_list)
    };
    let ends_part = |word: &Token<'p>| {
        let last =
            word.next().filter(|open| open.is("(")).and_then(Token::partner).unwrap_or(*word);
        word.is_identifier() && (last.precedes(",") || list.last() == Some(last))
    };
    list.text().lines().skip(1).any(|line| line.trim_start().starts_with('#'))
        || list.top_level().filter(ends_part).any(is_list_macro)
}
