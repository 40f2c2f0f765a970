//! Branches that send the lanes of one wave different ways.

use hiplint_mappings::lanes;
use hiplint_project::Build;
use hiplint_syntax::{
    Clause, Expr, Node, Role, Statement, StatementKind, Token, Variable, VariableKind, condition,
    limits,
};

use super::{Lanes, Shape};
use crate::{constants, sides};

/// The narrowest groups that a branch parts.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Split {
    /// The 32-lane halves of a 64-lane wave.
    Halves,
    /// Lanes of a wave of any width.
    Lanes,
}

/// One way through an `if` or a `switch`.
#[derive(Debug, Clone, Copy)]
pub(super) struct Arm<'p> {
    /// The `if` or the `switch`.
    pub(super) branch: Statement<'p>,
    pub(super) condition: Clause<'p>,
    /// The statement that an `if` governs, its `else`, or the body of a `switch`.
    pub(super) body: Statement<'p>,
    /// The first token of the body, or the label.
    pub(super) start: Token<'p>,
}

/// The arms around a token, innermost first.
pub(super) fn arms(token: Token<'_>) -> impl Iterator<Item = Arm<'_>> {
    let around = token.statement().into_iter().flat_map(Statement::ancestors);
    around.filter_map(move |inner| {
        let branch = inner.parent()?;
        let start = match branch.kind() {
            StatementKind::If => inner.tokens().first()?,
            StatementKind::Switch => {
                let earlier = inner.tokens().first()?.inside()?.before(token);
                earlier.top_level().filter(|word| word.is("case") || word.is("default")).last()?
            }
            _ => return None,
        };
        Some(Arm { branch, condition: branch.clause(Role::Condition)?, body: inner, start })
    })
}

impl<'p> Lanes<'p> {
    pub(super) fn split(&self, arm: Arm<'p>) -> Option<Split> {
        self.split_by(arm.condition.root()?, limits::SPLIT_VARIABLES)
    }

    /// How a condition parts a wave, if it does.
    pub(super) fn split_by(&self, condition: Node<'p>, variables: u32) -> Option<Split> {
        let inner = |node| self.split_by(node, variables);
        match condition.peeled().expr() {
            Expr::Unary { operator: "!", operand } => inner(operand),
            Expr::Binary { operator: "&&" | "||", left, right } => inner(left).max(inner(right)),
            Expr::Binary {
                operator: operator @ ("==" | "!=" | "<" | ">=" | "<=" | ">"),
                left,
                right,
            } => {
                let mirrored = condition::mirrored(operator);
                self.split_at(left, operator, right)
                    .or_else(|| self.split_at(right, mirrored, left))
            }
            _ => self.unit(condition, variables).map(|(split, _)| split).or_else(|| {
                let value = condition.peeled().as_name()?.variable()?.only_value()?;
                self.split_by(value, variables.checked_sub(1)?)
            }),
        }
    }

    fn split_at(&self, index: Node<'p>, operator: &str, bound: Node<'p>) -> Option<Split> {
        let (split, per_half) = self.unit(index, limits::SPLIT_VARIABLES)?;
        let bound = self.value(bound);
        let first_of_rest = match (operator, bound.number, per_half) {
            ("<" | ">=", Some(bound), Some(_)) => bound,
            ("<=" | ">", Some(bound), Some(_)) => bound.checked_add(1)?,
            ("<" | ">=", None, _) if bound.follows_width() => return None,
            _ => return Some(split),
        };
        match first_of_rest % (2 * per_half?) {
            0 => None,
            rest if rest == per_half? => Some(Split::Halves),
            _ => Some(Split::Lanes),
        }
    }

    /// What a value tells apart and, if it counts up through the block, by how much in 32 lanes.
    pub(super) fn unit(&self, node: Node<'p>, variables: u32) -> Option<(Split, Option<i64>)> {
        match (self.value(node).shape, node.peeled().expr()) {
            (Shape::Lane(_) | Shape::FromLane(_), _) => Some((Split::Lanes, None)),
            (Shape::Thread { .. }, _) => Some((Split::Lanes, Some(32))),
            (Shape::Warp { size, .. }, _) => {
                (size.lanes_when_wide() == 32).then_some((Split::Halves, Some(1)))
            }
            (_, Expr::Binary { operator: "%" | "&", left, right }) => {
                let (split, per_half) = self.unit(left, variables)?;
                let is_upper_half = per_half == Some(32) && self.value(right).number == Some(32);
                Some((if is_upper_half { Split::Halves } else { split }, None))
            }
            (_, Expr::Member { object, field })
                if object.text() == "threadIdx" && field.is("y") && self.has_rows_of_32(field) =>
            {
                Some((Split::Halves, Some(1)))
            }
            // As in `__shfl_sync(mask, threadIdx.x / 32, 0)`, which only tells the compiler that it is uniform.
            (_, Expr::Call(call)) if self.builtin_called(call).is_some() => {
                call.arguments().find_map(|it| {
                    self.unit(it, variables).filter(|&(split, _)| split == Split::Halves)
                })
            }
            (_, Expr::Name(name)) => {
                self.unit(name.variable()?.only_value()?, variables.checked_sub(1)?)
            }
            _ => None,
        }
    }

    /// Whether a token's file has a `dim3` that gives each row of a block 32 threads.
    fn has_rows_of_32(&self, token: Token<'p>) -> bool {
        self.file.of(token).syntax().occurrences("dim3").take(limits::BLOCK_SHAPES).any(|ty| {
            let open = ty
                .next()
                .and_then(|next| if next.is_identifier() { next.next() } else { Some(next) });
            let first = open
                .and_then(Token::inside)
                .filter(|sizes| sizes.has(","))
                .and_then(|sizes| sizes.arguments().first()?.single());
            first.and_then(Token::node).is_some_and(|width| {
                constants::constant(self.file, width, Build::AmdHost) == Some(32)
            })
        })
    }

    /// How few threads get through where a condition holds, or where it does not.
    fn election(&self, condition: Node<'p>, holds: bool, variables: u32) -> Option<Elected> {
        match (condition.peeled().expr(), holds) {
            (Expr::Unary { operator: "!", operand }, _) => {
                self.election(operand, !holds, variables)
            }
            (Expr::Binary { operator: "&&", left, right }, true)
            | (Expr::Binary { operator: "||", left, right }, false) => {
                self.election(left, holds, variables).max(self.election(right, holds, variables))
            }
            (Expr::Binary { operator: "==", left, right }, true)
            | (Expr::Binary { operator: "!=", left, right }, false) => {
                self.elected_by(left).max(self.elected_by(right))
            }
            (Expr::Binary { operator: ">", left, right }, false)
                if self.value(right).number == Some(0) =>
            {
                self.elected_by(left)
            }
            (Expr::Name(name), _)
                if let Some(value) = name.variable().and_then(|it| it.only_value())
                    && !self.value(value).counts_threads() =>
            {
                self.election(value, holds, variables.checked_sub(1)?)
            }
            (_, false) => self.elected_by(condition),
            // We cannot see into `is_leader` or `elect_one()`.
            (Expr::Name(_) | Expr::Call(_) | Expr::Member { .. }, true) => {
                Some(Elected::OnePerWave)
            }
            _ => None,
        }
    }

    fn elected_by(&self, index: Node<'p>) -> Option<Elected> {
        let value = self.value(index);
        // A kernel's arguments are the same in every thread.
        let is_uniform = |it: Variable<'p>| {
            it.kind() != VariableKind::Local && sides::is_kernel(self.file, it.item())
        };
        let is_given = |name: Token<'p>| {
            name.variable().is_some_and(|it| it.kind() != VariableKind::Local && !is_uniform(it))
        };
        match (value.shape, index.peeled().expr()) {
            (Shape::Lane(size), _) if size.lanes_when_wide() == 32 => Some(Elected::OnePerHalf),
            _ if value.counts_threads() => Some(Elected::OnePerWave),
            // What a caller passes, or a field holds, may well be the lane.
            (_, Expr::Name(name)) if is_given(name) => Some(Elected::OnePerWave),
            (Shape::Unknown, Expr::Member { object, .. })
                if !lanes::is_coordinates(object.text())
                    && !object.first_token().variable().is_some_and(is_uniform) =>
            {
                Some(Elected::OnePerWave)
            }
            _ => None,
        }
    }

    /// The strictest election that a thread has passed on its way to a token.
    pub(super) fn elected_at(&self, token: Token<'p>) -> Option<Elected> {
        let elects = |condition: Clause<'p>, holds| {
            self.election(condition.root()?, holds, limits::SPLIT_VARIABLES)
        };
        let arms = arms(token).filter(|arm| arm.branch.kind() == StatementKind::If);
        let entered =
            arms.filter_map(|arm| elects(arm.condition, arm.body.kind() != StatementKind::Else));
        let earlier = token
            .item()?
            .statements()
            .take_while(|it| it.tokens().span().start < token.span().start);
        let exits = earlier.filter(|it| {
            it.kind() == StatementKind::If
                && !it.tokens().contains(token)
                && it.tokens().has("return")
        });
        entered.chain(exits.filter_map(|exit| elects(exit.clause(Role::Condition)?, false))).max()
    }
}

/// How few threads a condition lets through.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Elected {
    OnePerHalf,
    OnePerWave,
}
