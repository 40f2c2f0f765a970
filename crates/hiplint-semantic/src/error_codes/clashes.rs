//! Labels and overloads that differ on NVIDIA and are the same on AMD.

use hiplint_mappings::error_texts::Getter;
use hiplint_mappings::errors::{Api, ErrorCode};
use hiplint_project::{Build, Builds, File};
use hiplint_syntax::limits::CLASH_RIVALS;
use hiplint_syntax::{Item, ItemKind, Located, Statement, Token, Tokens};
use rustc_hash::{FxHashMap, FxHashSet};

use super::carriers::Carriers;
use super::names::{code_on_amd, getter};
use crate::types;

#[derive(Debug, Clone, Copy)]
pub struct Clash<T> {
    pub first: T,
    pub second: T,
    /// Otherwise, macros that the build sets may keep the two apart.
    pub is_sure: bool,
}

#[derive(Debug, Clone, Copy)]
pub struct Label<'p> {
    pub name: Token<'p>,
    pub statement: Statement<'p>,
    /// What it is on AMD.
    pub code: ErrorCode,
    /// The project's definition that makes it so.
    pub alias: Option<Item<'p>>,
}

#[derive(Debug)]
pub struct Clashes<'p> {
    pub labels: Vec<Clash<Label<'p>>>,
    /// The second of each is in the file that was asked about.
    pub overloads: Vec<Clash<Item<'p>>>,
}

pub fn clashes(file: File<'_>) -> Clashes<'_> {
    clashes_among(file, Carriers::of(file).mentions().collect())
}

/// As [`clashes`], but the caller chooses which tokens may be labels or error types.
pub fn clashes_among<'p>(file: File<'p>, mut words: Vec<Token<'p>>) -> Clashes<'p> {
    words.sort_by_key(|word| word.span());
    Clashes { labels: labels(file, &words), overloads: overloads(file, &words) }
}

fn labels<'p>(file: File<'p>, words: &[Token<'p>]) -> Vec<Clash<Label<'p>>> {
    let mut earlier = FxHashMap::<(Statement<'p>, u32), Vec<Label<'p>>>::default();
    let clash = |name: Token<'p>| {
        let (code, alias) = code_on_amd(file, name)?;
        let statement = name.statement()?;
        let second = Label { name, statement, code, alias };
        let rivals = earlier.entry((statement.switch()?, code.number)).or_default();
        let nearest = rivals.iter().rev().take(CLASH_RIVALS);
        let clash = nearest.filter(|rival| !rival.name.is(name.text())).find_map(|&first| {
            Some(Clash { first, second, is_sure: are_together(file, first.name, name)? })
        });
        rivals.push(second);
        clash
    };
    words.iter().copied().filter(|&it| is_label(it)).filter_map(clash).collect()
}

/// A qualified label is of another enum, unless the qualifier is an error type.
fn is_label(name: Token<'_>) -> bool {
    let scope = name.qualifier().filter(|scope| Api::of_type(scope.text()).is_some());
    name.precedes(":") && scope.unwrap_or(name).follows("case")
}

/// Whether it is sure that one AMD build compiles both, or `None` if none does.
fn are_together<'p>(file: File<'p>, first: Token<'p>, second: Token<'p>) -> Option<bool> {
    let both = file.presence(first).and(file.presence(second));
    let branches = |token: Token<'p>| {
        std::iter::successors(token.source().branch_at(token.span().start), |branch| {
            branch.parent()
        })
    };
    let is_same_file = std::ptr::eq(first.source(), second.source());
    let holds = |outer: Token<'p>, inner: Token<'p>| {
        branches(outer).next().is_none_or(|b| is_same_file && b.span().contains(inner.span().start))
    };
    let are_alternatives = || {
        let outermost = branches(first)
            .take(CLASH_RIVALS)
            .take_while(|b| !b.span().contains(second.span().start))
            .last();
        let mut later = std::iter::successors(outermost, |branch| branch.next());
        later.any(|branch| branch.span().contains(second.span().start))
    };
    let is_sure = both.sure.meets(Builds::AMD) || holds(first, second) || holds(second, first);
    (both.on_amd() && !(is_same_file && are_alternatives())).then_some(is_sure)
}

fn overloads<'p>(file: File<'p>, words: &[Token<'p>]) -> Vec<Clash<Item<'p>>> {
    let (mut seen, mut clashes) = (FxHashSet::default(), Vec::new());
    let items = words.iter().filter_map(|&word| {
        word.item().filter(|&item| {
            signature_tokens(item).any(|run| run.contains(word)) && error_type(file, word).is_some()
        })
    });
    for name in items.filter_map(Item::name).filter(|name| seen.insert(name.text())) {
        let mut items: Vec<Item<'p>> =
            file.definitions(name.text()).iter().map(|it| it.item).collect();
        // Includes come before this file's own code.
        items.sort_by_key(|&item| (file.of(item) == file, item.index()));
        if items.len() < 2 {
            continue;
        }
        let mut earlier = FxHashMap::<_, Vec<(Item<'p>, Vec<Api>)>>::default();
        for second in items {
            let Some((signature, apis)) = folded_signature(file, second) else { continue };
            let rivals =
                earlier.entry((second.kind() == ItemKind::Prototype, signature)).or_default();
            let clash = rivals.iter().take(CLASH_RIVALS).find_map(|&(first, ref others)| {
                // A port leaves two bodies that are spelt alike.
                let is_ported = second.kind() == ItemKind::Function && apis.contains(&Api::Hip);
                let is_sure = are_together(file, first.name()?, second.name()?)?;
                (*others != apis || (is_ported && is_sure)).then_some(Clash {
                    first,
                    second,
                    is_sure,
                })
            });
            clashes.extend(clash.filter(|_| file.of(second) == file));
            rivals.push((second, apis));
        }
    }
    clashes
}

/// The error enum that a type's name stands for, as NVIDIA has it where NVIDIA sees it.
fn error_type<'p>(file: File<'p>, name: Token<'p>) -> Option<Api> {
    let api = |build| types::of_type_name(file, name, build).error_api();
    api(Build::AmdHost).map(|on_amd| api(Build::NvidiaHost).unwrap_or(on_amd))
}

/// The getter of a function whose one call asks the vendor for an error's text.
pub fn only_getter<'p>(file: File<'p>, function: Item<'p>) -> Option<Getter> {
    let nodes =
        function.clauses().flat_map(|clause| clause.roots()).flat_map(|root| root.descendants());
    let mut calls = nodes.filter_map(|node| node.as_call());
    let only = calls.next().filter(|_| calls.next().is_none())?;
    getter(file, only.name()?)
}

/// What tells an item from its namesakes: its template arguments and its parameters.
fn signature_tokens(item: Item<'_>) -> impl Iterator<Item = Tokens<'_>> {
    let can_overload =
        matches!(item.kind(), ItemKind::Function | ItemKind::Prototype | ItemKind::Type);
    let arguments = item.name().and_then(Token::template_arguments);
    arguments.into_iter().chain(item.parameter_list()).filter(move |_| can_overload)
}

/// The words of an item's scope and signature as HIP sees them, and the error types among them.
fn folded_signature<'p>(file: File<'p>, item: Item<'p>) -> Option<(Vec<&'p str>, Vec<Api>)> {
    let name = item.name()?;
    let owners = std::iter::successors(item.owner(), |owner| owner.owner()).take(CLASH_RIVALS);
    let mut words: Vec<&str> = owners
        .flat_map(|owner| {
            [
                owner.name().map_or("", Token::text),
                owner.name().and_then(Token::template_arguments).map_or("", Tokens::text),
            ]
        })
        .collect();
    words.push(name.qualifier().map_or("", Token::text));
    words.push(item.template_parameter_list().map_or("", Tokens::text));
    if name.is("operator") {
        words.extend(name.next().map(Token::text));
    }
    let mut apis = Vec::new();
    for parameter in signature_tokens(item).flat_map(Tokens::arguments) {
        let is_by_value = !parameter.has("*") && !parameter.has("&");
        for token in parameter.iter().take_while(|token| !token.is("=")) {
            let is_name = token.variable().is_some_and(|variable| variable.name() == token);
            if is_name || token.is("enum") || (is_by_value && token.is("const")) {
                continue;
            }
            let api = token.is_identifier().then(|| error_type(file, token)).flatten();
            words.push(if api.is_some() { Api::Hip.type_name() } else { token.text() });
            apis.extend(api);
        }
        words.push(",");
    }
    let is_const = item
        .parameter_list()
        .and_then(|list| list.last()?.next())
        .is_some_and(|close| close.precedes("const"));
    words.push(if is_const { "const" } else { "" });
    (!apis.is_empty()).then_some((words, apis))
}
