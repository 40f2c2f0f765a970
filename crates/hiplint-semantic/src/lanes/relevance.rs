//! Which items may have to do with lanes, going by the vendors' names that they lead to. Only those
//! are read.

use std::sync::OnceLock;

use hiplint_mappings::lanes;
use hiplint_project::{File, NameHash};
use hiplint_syntax::{Item, ItemKind, SourceFile, Token, TokenKind};
use rustc_hash::FxHashSet;

use super::{support, widths};
use crate::calls;

#[derive(Default)]
pub(super) struct Relevance {
    /// The names of such items in all that the file sees.
    names: FxHashSet<NameHash>,
    /// For each item of the file itself.
    own: Vec<bool>,
}

/// What follows from one file's text.
#[derive(Default)]
struct Exports {
    /// The names of its items that lead to lanes within the file.
    names: OnceLock<Vec<NameHash>>,
    /// The names that it calls, each with the offset of a token that spells it.
    calls: OnceLock<Vec<(NameHash, u32)>>,
    /// Whether it declares a device function whose body may be compiled apart.
    has_device_prototype: OnceLock<bool>,
}

fn vendors_names<'a>() -> impl Iterator<Item = &'a str> {
    lanes::names().chain([support::NAMESPACE]).map(|name| -> &'a str { name })
}

/// Marks each item that holds one of `seeds`, or the name of an item that does. The host code
/// that launches a kernel is marked only `with_hosts`.
fn mark<'p>(syntax: &'p SourceFile, mut seeds: Vec<&'p str>, with_hosts: bool) -> Vec<bool> {
    let mut is_marked = vec![false; if seeds.is_empty() { 0 } else { syntax.items().len() }];
    let mut seen: FxHashSet<&str> = seeds.iter().copied().collect();
    while let Some(name) = seeds.pop() {
        for item in syntax.occurrences(name).filter_map(Token::item) {
            let is_new = !is_marked[item.index()] && (with_hosts || !launches(item));
            if is_new {
                is_marked[item.index()] = true;
                let name = item.name().map(Token::text).filter(|&name| name != "operator");
                seeds.extend(name.filter(|name| seen.insert(name)));
            }
        }
    }
    is_marked
}

/// The words from which `##` may make the name of an intrinsic.
fn pasted_starts(syntax: &SourceFile) -> impl Iterator<Item = &str> {
    let macros = syntax
        .items()
        .filter(|item| item.kind() == ItemKind::Macro && item.parameter_list().is_some());
    let starts = macros
        .flat_map(|item| item.tokens().iter())
        .filter(|word| word.text().starts_with("__") && word.precedes("##"));
    starts.map(Token::text).filter(|start| lanes::names().any(|name| name.starts_with(start)))
}

fn launches(item: Item<'_>) -> bool {
    item.kind() == ItemKind::Function
        && (item.tokens().has("<<<")
            || item.tokens().occurrences("hipLaunchKernelGGL").next().is_some())
}

fn marked_names(syntax: &SourceFile, is_marked: Vec<bool>) -> impl Iterator<Item = NameHash> {
    let marked = syntax
        .items()
        .zip(is_marked)
        .filter_map(|(item, is_marked)| item.name().filter(|_| is_marked));
    marked.map(|name| NameHash::of(name.text()))
}

fn exported(file: File<'_>) -> &[NameHash] {
    file.text_table::<Exports>().names.get_or_init(|| {
        let syntax = file.syntax();
        let widths = widths::candidates(file).filter_map(Item::name).map(Token::text);
        let seeds = widths
            .chain(pasted_starts(syntax))
            .chain(vendors_names().filter(|name| syntax.mentions(name)))
            .collect();
        marked_names(syntax, mark(syntax, seeds, false)).collect()
    })
}

fn called(file: File<'_>) -> &[(NameHash, u32)] {
    file.text_table::<Exports>().calls.get_or_init(|| {
        let mut seen = FxHashSet::default();
        let opens = file.syntax().tokens_of_kind(TokenKind::Open).filter(|open| open.is("("));
        let templates =
            file.syntax().tokens_of_kind(TokenKind::Punctuation).filter(|open| open.is("<"));
        let names =
            opens.chain(templates).filter_map(Token::previous).filter(|name| name.is_identifier());
        let hashed = names.map(|name| (NameHash::of(name.text()), name.span().start));
        hashed.filter(|&(hash, _)| seen.insert(hash)).collect()
    })
}

/// The sources that hold the bodies of a header's device functions.
fn compiled_apart(header: File<'_>) -> impl Iterator<Item = File<'_>> {
    let is_declared = header.text_table::<Exports>().has_device_prototype.get_or_init(|| {
        let mut items = header.syntax().occurrences("__device__").filter_map(Token::item);
        header.is_header() && items.any(|item| item.kind() == ItemKind::Prototype)
    });
    is_declared.then(|| calls::namesakes(header)).into_iter().flatten()
}

impl Relevance {
    pub(super) fn of(file: File<'_>) -> Self {
        let scope = || file.scope().map(|(file, _)| file);
        let mut names: FxHashSet<NameHash> =
            scope().chain(scope().flat_map(compiled_apart)).flat_map(exported).copied().collect();
        let syntax = file.syntax();
        if names.is_empty() && !vendors_names().any(|name| syntax.mentions(name)) {
            return Self::default();
        }
        // One header's helper may call another's.
        let mut fresh = names.clone();
        while !fresh.is_empty() {
            let mut next = FxHashSet::default();
            for header in scope().filter(|&header| header != file) {
                let calls = called(header)
                    .iter()
                    .filter(|(name, _)| fresh.contains(name) && !exported(header).contains(name));
                let seeds =
                    calls.filter_map(|&(_, at)| header.syntax().token_at(at)).map(Token::text);
                let is_marked = mark(header.syntax(), seeds.collect(), false);
                next.extend(
                    marked_names(header.syntax(), is_marked).filter(|&name| names.insert(name)),
                );
            }
            fresh = next;
        }
        names.extend(vendors_names().map(NameHash::of));
        let seeds = syntax.names().filter(|name| names.contains(&NameHash::of(name)));
        let own = mark(syntax, seeds.collect(), true);
        names.extend(marked_names(syntax, own.clone()));
        Self { names, own }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.names.is_empty()
    }

    /// Whether an item of the file itself may have to do with lanes.
    pub(super) fn holds(&self, item: Item<'_>) -> bool {
        self.own.get(item.index()) == Some(&true)
    }

    pub(super) fn leads_to_lanes(&self, name: &str) -> bool {
        self.names.contains(&NameHash::of(name))
    }
}
