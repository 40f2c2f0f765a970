//! Narrows the search for error codes to the clauses that one may reach.
//!
//! This goes by spelling, forwards from the vendors' names, and errs on the side of too much. Most
//! code never meets an error code, and is then neither parsed nor looked up.

use std::sync::OnceLock;

use hiplint_mappings::errors::{self, Api};
use hiplint_project::{File, NameHash};
use hiplint_syntax::{
    Clause, Item, ItemKind, SourceFile, Span, Token, Variable, VariableKind, limits,
};
use rustc_hash::FxHashSet;

/// The names in a file that may stand for a code or its type.
pub(super) struct Carriers<'p> {
    file: File<'p>,
    pub(super) names: FxHashSet<&'p str>,
}

/// What follows from one file's text.
#[derive(Default)]
struct Table(OnceLock<Own>);

struct Own {
    /// The vendors' error types, codes and functions that it mentions.
    vendors: Vec<Span>,
    /// The names that it declares by means of those, and whether each may be a type's.
    declared: Vec<(Span, bool)>,
}

impl Own {
    fn of(file: File<'_>) -> &Self {
        file.text_table::<Table>().0.get_or_init(|| {
            let syntax = file.syntax();
            let names: Vec<&str> = syntax.names().filter(|name| is_vendors(name)).collect();
            let first = |name: &&str| Some(syntax.occurrences(name).next()?.span());
            let (types, values): (Vec<&str>, _) =
                names.iter().partition(|it| Api::of_type(it).is_some());
            let by_type = declared_with(syntax, types).into_iter().map(|it| (it, is_alias(it)));
            let all =
                by_type.chain(declared_with(syntax, values).into_iter().map(|it| (it, false)));
            Self {
                vendors: names.iter().filter_map(first).collect(),
                declared: all
                    .filter(|(it, _)| !is_vendors(it.text()))
                    .map(|(it, is_type)| (it.span(), is_type))
                    .collect(),
            }
        })
    }
}

fn is_vendors(name: &str) -> bool {
    matches!(
        name.as_bytes(),
        [b'c', b'u', b'A'..=b'Z' | b'd', ..]
            | [b'C', b'U', b'D' | b'r', ..]
            | [b'h', b'i', b'p', ..]
    ) && (Api::of_type(name).or_else(|| Api::returned_by(name)).is_some()
        || errors::by_name(name).is_some())
}

fn is_alias(name: Token<'_>) -> bool {
    name.item().is_some_and(|it| matches!(it.kind(), ItemKind::Alias | ItemKind::Macro))
}

/// The names of the items whose type or value may come from one of `names`, or from each other.
fn declared_with<'p>(syntax: &'p SourceFile, mut names: Vec<&'p str>) -> Vec<Token<'p>> {
    let mut seen: FxHashSet<&str> = names.iter().copied().collect();
    let mut found = Vec::new();
    while let Some(name) = names.pop() {
        for declared in syntax.occurrences(name).flat_map(declared_by) {
            if seen.insert(declared.text()) {
                names.push(declared.text());
                found.push(declared);
            }
        }
    }
    found
}

/// The names of the items to which a mention may give a type or a value.
fn declared_by(mention: Token<'_>) -> impl Iterator<Item = Token<'_>> {
    let is_short = |item: Item<'_>| {
        item.value().is_some_and(|it| it.contains(mention) && it.len() <= limits::WRAPPER_TOKENS)
    };
    let item = mention.item().filter(|&item| match item.kind() {
        ItemKind::Function | ItemKind::Prototype => {
            item.specifiers().contains(mention)
                || mention.follows("->")
                || (is_short(item) && !item.specifiers().has("void"))
        }
        ItemKind::Macro => {
            is_short(item) && (!item.tokens().has(";") || item.tokens().has("return"))
        }
        _ => true,
    });
    // In `T a, b;` the type stands in the first item alone.
    let beside =
        move |it: &Item<'_>| it.kind() == ItemKind::Variable && it.specifiers().contains(mention);
    std::iter::successors(item, move |it| {
        it.tokens().last()?.next()?.item().filter(|next| next != it && beside(next))
    })
    .filter_map(Item::name)
}

impl<'p> Carriers<'p> {
    pub(super) fn of(file: File<'p>) -> Self {
        let syntax = file.syntax();
        let mut names: FxHashSet<&str> =
            Own::of(file).vendors.iter().map(|&it| &file.text()[it]).collect();
        let (mut types, mut seen_types) = (Vec::new(), FxHashSet::default());
        for (header, _) in file.scope() {
            for &(span, is_type) in &Own::of(header).declared {
                let name = &header.text()[span];
                names.extend(syntax.mentions(name).then_some(name));
                types.extend((is_type && seen_types.insert(name)).then_some(name));
            }
        }
        while let Some(alias) = types.pop() {
            for (header, _) in file.scope().filter(|(it, _)| it.syntax().mentions(alias)) {
                for name in declared_with(header.syntax(), vec![alias]) {
                    names.extend(syntax.mentions(name.text()).then_some(name.text()));
                    let is_type = is_alias(name)
                        && name.item().is_some_and(|it| it.parameter_list().is_none());
                    types
                        .extend((is_type && seen_types.insert(name.text())).then_some(name.text()));
                }
            }
        }
        let own = declared_with(syntax, names.iter().copied().collect());
        names.extend(own.into_iter().map(Token::text));
        Self { file, names }
    }

    pub(super) fn mentions(&self) -> impl Iterator<Item = Token<'p>> {
        self.names.iter().flat_map(|name| self.file.syntax().occurrences(name))
    }

    /// The clauses that a code may reach through variables, fields and this file's helpers, in order.
    pub(super) fn clauses(&self) -> Vec<Clause<'p>> {
        let mut pending: Vec<Token<'p>> = self.mentions().collect();
        let (mut clauses, mut variables, mut fields) =
            (FxHashSet::default(), FxHashSet::default(), FxHashSet::default());
        while let Some(token) = pending.pop() {
            let clause = token.clause();
            let mut reached: Vec<Variable<'p>> = typed_by(token).collect();
            if let Some(clause) = clause.filter(|&it| clauses.insert(it)) {
                reached.extend(clause.variable());
                for name in clause.tokens().iter().filter(|it| it.is_identifier()) {
                    if name.precedes("(") {
                        reached.extend(self.parameters_of(name));
                    } else if name.precedes("=") {
                        match name.variable() {
                            Some(variable) => reached.push(variable),
                            None if fields.insert((clause.item(), name.text())) => {
                                pending.extend(clause.item().tokens().occurrences(name.text()));
                            }
                            None => {}
                        }
                    }
                }
            }
            pending.extend(
                reached.into_iter().filter(|&it| variables.insert(it)).flat_map(Variable::uses),
            );
        }
        let mut clauses: Vec<_> = clauses.into_iter().collect();
        clauses.sort_by_key(|clause| clause.tokens().span());
        clauses
    }

    fn parameters_of(&self, callee: Token<'p>) -> impl Iterator<Item = Variable<'p>> {
        let helpers = self.file.items_named(callee.text(), NameHash::of(callee.text()));
        let variables = helpers.filter(|it| it.value().is_some()).flat_map(Item::variables);
        variables.filter(|it| matches!(it.kind(), VariableKind::Parameter(_)))
    }
}

/// The variables and local aliases in whose type a token stands.
fn typed_by(token: Token<'_>) -> impl Iterator<Item = Variable<'_>> {
    let is_type =
        token.next().is_some_and(|it| it.is_identifier() || matches!(it.text(), "*" | "&" | "&&"))
            || token.precedes(";")
            || token.previous().is_some_and(|it| it.follows("decltype"));
    let around = token.statement().map(|it| it.tokens()).or_else(|| token.item()?.parameter_list());
    let names = around
        .filter(|_| is_type)
        .into_iter()
        .flat_map(|it| it.iter().take(limits::WRAPPER_TOKENS));
    names.filter_map(move |name| {
        name.variable().filter(|it| it.name() == name && it.ty().contains(token))
    })
}
