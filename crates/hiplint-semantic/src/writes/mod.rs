//! Whether a variable may change between two places. In doubt, it may.
//!
//! A write is seen through reference and pointer parameters, macros, lambdas and loops. Once an
//! alias has been made, anything with a side effect may write.

mod effects;
mod mentions;
mod paths;

use std::rc::Rc;

use hiplint_project::{Build, File};
use hiplint_syntax::{
    Expr, Item, ItemKind, Node, Statement, StatementKind, Token, Variable, VariableKind, limits,
};
use rustc_hash::FxHashMap;

pub use self::effects::has_effects;
use self::mentions::Mentions;
pub use self::mentions::WriteKind;
pub(crate) use self::paths::{Paths, Reach, between};
use crate::types::{self, Type};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Change {
    No,
    /// Through an alias, or by code out of sight.
    Maybe,
    /// Something that writes it can run on the way.
    Yes,
}

#[derive(Debug, Clone, Copy)]
pub struct Write<'p> {
    /// The variable's name, or that of a macro which spells it.
    pub at: Token<'p>,
    /// The offset from which it has happened.
    pub end: u32,
    pub kind: WriteKind<'p>,
}

impl Write<'_> {
    pub fn is_certain(&self) -> bool {
        matches!(self.kind, WriteKind::Assign(_) | WriteKind::Change)
    }
}

/// Answers for one check of one file.
pub struct Writes<'p> {
    file: File<'p>,
    by_variable: FxHashMap<Variable<'p>, Rc<[Write<'p>]>>,
    /// The macros that each function names.
    macros: FxHashMap<Item<'p>, Rc<[Item<'p>]>>,
}

impl<'p> Writes<'p> {
    pub fn new(file: File<'p>) -> Self {
        Self { file, by_variable: FxHashMap::default(), macros: FxHashMap::default() }
    }

    /// All that may write a variable after its declaration, in the order in which they end. What
    /// is written through a pointer counts as a write of the pointer.
    pub fn of(&mut self, variable: Variable<'p>) -> Rc<[Write<'p>]> {
        if let Some(known) = self.by_variable.get(&variable) {
            return known.clone();
        }
        let (file, name, function) = (self.file, variable.name(), variable.item());
        let ty = types::of_variable(file, variable, Build::AmdHost);
        let mentions = || Mentions::new(file, variable, &ty);
        let mut found: Vec<_> =
            variable.uses().filter_map(|at| Some((at, mentions().write_at(at)?))).collect();
        let macros = self
            .macros
            .entry(function)
            .or_insert_with(|| mentions::macros_in(file, function).into());
        for &definition in macros.iter() {
            let uses = variable.scope().occurrences(definition.name().map_or("", Token::text));
            let hidden = mentions().hidden_write(definition, name.text());
            let may_paste = hidden.is_none() && mentions().pastes(definition);
            for at in uses.take_while(|_| hidden.is_some() || may_paste) {
                let mut words = at
                    .parenthesized()
                    .into_iter()
                    .chain(definition.value())
                    .flat_map(|it| it.iter());
                let pasted = || {
                    words
                        .any(|it| it.is_identifier() && name.text().starts_with(it.text()))
                        .then_some(WriteKind::Unseen)
                };
                found.extend(hidden.or_else(pasted).map(|kind| (at, kind)));
            }
        }
        let write = |(at, kind): (Token<'p>, WriteKind<'p>)| {
            // A lambda may run at any later time.
            let is_deferred = kind != WriteKind::Unseen && lambda_around(at) != lambda_around(name);
            let end =
                if let WriteKind::Assign(value) = kind { value.span().end } else { at.span().end };
            Write { at, end, kind: if is_deferred { WriteKind::Escape } else { kind } }
        };
        let mut writes: Vec<_> = found.into_iter().map(write).collect();
        writes.sort_by_key(|write| write.end);
        self.by_variable.entry(variable).or_insert(writes.into()).clone()
    }

    /// Whether other functions can reach it: it is a reference, or outlives the call.
    pub fn is_shared(&self, variable: Variable<'p>) -> bool {
        let is_static = ["static", "extern", "thread_local", "__shared__"]
            .iter()
            .any(|it| variable.ty().has(it));
        let is_constant = || variable.declaration().is_some_and(|it| it.is_const());
        matches!(types::of_variable(self.file, variable, Build::AmdHost), Type::Reference(_))
            || (is_static && !is_constant())
    }

    /// Whether a variable may change after `from` and before `to`.
    pub fn change(&mut self, variable: Variable<'p>, from: Token<'p>, to: Token<'p>) -> Change {
        self.change_except(variable, from, to, |_| false)
    }

    /// As [`Self::change`], without the writes at tokens that the caller has accounted for.
    pub(crate) fn change_except(
        &mut self,
        variable: Variable<'p>,
        from: Token<'p>,
        to: Token<'p>,
        is_known: impl Fn(Token<'p>) -> bool,
    ) -> Change {
        let (writes, stretch) = (self.of(variable), between(from, to).after(from));
        if writes.len() > limits::WRITE_STEPS as usize {
            return Change::Maybe;
        }
        let writes = || {
            writes
                .iter()
                .filter(|it| (it.kind == WriteKind::Escape || !is_known(it.at)) && it.at != to)
        };
        let within = writes().filter(|it| stretch.contains(it.at));
        let direct =
            within.map(|it| if it.is_certain() { Change::Yes } else { Change::Maybe }).max();
        let last = stretch.last().unwrap_or(to).span().end;
        let has_alias = || {
            self.is_shared(variable)
                || writes().any(|it| !it.is_certain() && it.at.span().start < last)
        };
        direct.unwrap_or_else(|| {
            let is_open =
                variable.ty().has("volatile") || (has_alias() && has_effects(self.file, stretch));
            if is_open { Change::Maybe } else { Change::No }
        })
    }

    /// Whether an expression, if it is written again at `to`, may give another value or do more.
    pub fn change_of_value(&mut self, value: Node<'p>, to: Token<'p>) -> Change {
        let value = types::uncast(self.file, value);
        let Some(from) = value.tokens().last() else { return Change::Yes };
        let stretch = between(from, to).after(from);
        let is_assigned = |name: Token<'p>| {
            let mut mentions = stretch.occurrences(name.text()).take(limits::WRITE_STEPS as usize);
            mentions
                .any(|it| it.variable().is_none() && it.node().is_some_and(mentions::is_assigned))
        };
        match value.expr() {
            _ if lambda_around(from) != lambda_around(to) => Change::Yes,
            Expr::Name(name) if is_hidden(name, to) => Change::Yes,
            Expr::Name(name) if let Some(variable) = name.variable() => {
                // A macro's argument may be a call, which must not run twice.
                let is_argument = variable.item().kind() == ItemKind::Macro
                    && variable.kind() != VariableKind::Local;
                if is_argument { Change::Yes } else { self.change(variable, from, to) }
            }
            Expr::Name(name) | Expr::Member { field: name, .. }
                if is_assigned(name) || has_effects(self.file, value.tokens()) =>
            {
                Change::Yes
            }
            // Another thread may write what is not local.
            Expr::Name(_) => Change::Maybe,
            Expr::Member { object, .. } => match object.as_name().and_then(Token::variable) {
                Some(whole)
                    if !is_hidden(object.first_token(), to)
                        && whole.item().kind() != ItemKind::Macro =>
                {
                    let is_replaced = self.of(whole).iter().any(|it| {
                        matches!(it.kind, WriteKind::Assign(_)) && stretch.contains(it.at)
                    });
                    if is_replaced { Change::Yes } else { Change::Maybe }
                }
                _ => self.change_of_value(object, to).max(Change::Maybe),
            },
            _ => Change::Yes,
        }
    }
}

/// Whether a name would mean something else at a later place, or nothing.
fn is_hidden<'p>(name: Token<'p>, later: Token<'p>) -> bool {
    let namesakes = name.through(later).after(name).occurrences(name.text());
    let hides = |(count, token): (usize, Token<'p>)| {
        count >= limits::WRITE_STEPS as usize
            || token.variable().is_some_and(|it| it.name() == token && it.scope().contains(later))
    };
    name.variable().is_some_and(|it| !it.scope().contains(later))
        || namesakes.enumerate().any(hides)
}

fn lambda_around(token: Token<'_>) -> Option<Statement<'_>> {
    let around = token.statement().into_iter().flat_map(Statement::ancestors);
    around.take(limits::ENCLOSING_STATEMENTS).find(|it| it.kind() == StatementKind::Lambda)
}
