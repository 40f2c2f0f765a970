//! What an integer means: followed through variables, parameters, returns and macros.

use hiplint_mappings::lanes::{self, Kind};
use hiplint_project::Build;
use hiplint_syntax::{Expr, Node, Role, Token, Variable, VariableKind};

use super::{Warps, naming};
use crate::constants;

/// How many functions and macros one question may enter.
const MAX_CALL_DEPTH: u32 = 3;
/// How many of a variable's assignments, or of a function's callers, are consulted.
const MAX_SOURCES: usize = 4;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Meaning {
    /// It goes up by one from each thread to the next: `threadIdx.x`, with or without an offset.
    ThreadIndex,
    ThreadCount,
    Lane,
    WarpNumber,
    WarpCount,
}

impl<'p> Warps<'p> {
    pub fn meaning(&self, node: Node<'p>) -> Option<Meaning> {
        self.meaning_within(node, MAX_CALL_DEPTH)
    }

    fn meaning_within(&self, node: Node<'p>, calls: u32) -> Option<Meaning> {
        use Meaning::*;
        let inner = |node| self.meaning_within(node, calls);
        match node.peeled().expr() {
            Expr::Member { object, field } => {
                match (object.as_name().map(Token::text), field.text()) {
                    (Some("threadIdx"), "x") => Some(ThreadIndex),
                    (Some("blockDim"), _) => Some(ThreadCount),
                    (Some(object), "x") if object.contains("block") && object != "blockIdx" => {
                        Some(ThreadCount)
                    }
                    _ => naming::meaning(field.text()),
                }
            }
            Expr::Name(name) => match (name.text(), name.variable()) {
                ("hipThreadIdx_x", _) => Some(ThreadIndex),
                ("hipBlockDim_x", _) => Some(ThreadCount),
                (_, Some(variable)) => self.variable_meaning(variable),
                _ => self.result_meaning(name, calls),
            },
            Expr::Call(call) => match call.name()? {
                name if name.is("thread_rank") => Some(ThreadIndex),
                name if lanes::operation(name.text()).is_some_and(|op| op.kind == Kind::LaneId) => {
                    Some(Lane)
                }
                name => self.result_meaning(name, calls),
            },
            Expr::Binary { operator: "%" | "&", left, right } => {
                (matches!(inner(left)?, ThreadIndex | Lane) && self.is_like_width(right))
                    .then_some(Lane)
            }
            Expr::Binary { operator: "/" | ">>", left, right } => match inner(left)? {
                ThreadIndex => self.is_like_width(right).then_some(WarpNumber),
                ThreadCount => self.is_like_width(right).then_some(WarpCount),
                _ => None,
            },
            Expr::Binary { operator: "+" | "-", left, right } => {
                let both = [inner(left), inner(right)];
                let strongest_first = [ThreadIndex, Lane, WarpNumber, WarpCount, ThreadCount];
                strongest_first.into_iter().find(|&meaning| both.contains(&Some(meaning)))
            }
            Expr::Binary { operator: "*", left, right } => match (inner(left), inner(right)) {
                (Some(ThreadCount), Some(ThreadCount)) => Some(ThreadCount),
                (Some(WarpCount), None) | (None, Some(WarpCount)) => {
                    Some(if self.is_like_width(left) || self.is_like_width(right) {
                        ThreadCount
                    } else {
                        WarpCount
                    })
                }
                _ => None,
            },
            _ => None,
        }
    }

    pub fn variable_meaning(&self, variable: Variable<'p>) -> Option<Meaning> {
        self.meanings.get(variable, || {
            let named = naming::meaning(variable.name().text());
            let computed = match variable.kind() {
                VariableKind::Parameter(position) => {
                    let name = variable.item().name()?;
                    let calls =
                        self.file.of(name).syntax().occurrences(name.text()).filter(|&t| t != name);
                    let mut arguments =
                        calls.take(MAX_SOURCES).filter_map(|t| t.call()?.argument(position));
                    arguments.find_map(|argument| self.meaning(argument))
                }
                _ => match variable.initializer().and_then(|clause| clause.root()) {
                    Some(value) => self.meaning(value),
                    None => variable
                        .writes()
                        .take(MAX_SOURCES)
                        .find_map(|write| self.meaning(write.value)),
                },
            };
            // `lane = threadIdx.x` says that the block is one warp wide.
            if named == Some(Meaning::Lane) { named } else { computed.or(named) }
        })
    }

    /// What a macro, a constant or a function gives.
    fn result_meaning(&self, name: Token<'p>, calls: u32) -> Option<Meaning> {
        naming::meaning(name.text()).or_else(|| {
            let calls = calls.checked_sub(1)?;
            let callee = *self.callees(name).first()?;
            let mut results = callee.clauses().filter(|clause| clause.role() == Role::Result);
            let is_short = callee.value().is_some_and(|body| body.len() < 32);
            self.meaning_within(is_short.then(|| results.next()).flatten()?.root()?, calls)
        })
    }

    /// Whether it is a warp's size, that less one, or its logarithm.
    fn is_like_width(&self, node: Node<'p>) -> bool {
        let is_width =
            |token: Token<'p>| naming::names_warp_size(token.text()) || self.follows_wave(token);
        node.tokens().iter().any(|token| token.is_identifier() && is_width(token))
            || matches!(
                constants::constant(self.file, node, Build::AmdHost),
                Some(5 | 6 | 31 | 32 | 63 | 64)
            )
    }
}
