//! What tests say: which thread leads a warp, which warp is first, how wide the hardware is.

use hiplint_mappings::lanes::{self, Kind};
use hiplint_syntax::{
    Expr, Located, Node, Role, Statement, StatementKind, Token, condition, limits, literal,
};

use super::arithmetic::Operand;
use super::{Guard, Reader};
use crate::guards;
use crate::lanes::summary::{Bond, Purpose};
use crate::lanes::value::{Fixed, Form, Shape, Size, Value};
use crate::lanes::verdicts;

impl<'p> Reader<'_, 'p> {
    pub(super) fn compare(
        &mut self,
        node: Node<'p>,
        operator: &str,
        left: Operand<'p>,
        right: Operand<'p>,
    ) -> Shape<'p> {
        let mirrored = condition::mirrored(operator);
        let test = self.test(node, left, operator, right);
        test.or_else(|| self.test(node, right, mirrored, left)).unwrap_or_default()
    }

    fn test(
        &mut self,
        node: Node<'p>,
        subject: Operand<'p>,
        operator: &str,
        other: Operand<'p>,
    ) -> Option<Shape<'p>> {
        use Shape::*;
        let (shape, is_equality) = (subject.value.shape, matches!(operator, "==" | "!="));
        // The first number past the bound is the width.
        let bound =
            other.size(if matches!(operator, "<=" | ">") { Form::LessOne } else { Form::Whole });
        match (shape, other.value.shape) {
            (Width(..), _) if other.value.number.is_some() => {
                let asserted =
                    other.size(Form::Whole).filter(|_| operator == "==" && self.is_asserted(node));
                asserted
                    .into_iter()
                    .for_each(|size| self.assume(size, Purpose::Assertion, Bond::Meets));
                return Some(WidthTest);
            }
            (Written(literal), Written(_)) if operator == "==" && self.is_asserted(node) => {
                let size = subject
                    .size(Form::Whole)
                    .filter(|_| verdicts::is_chosen_for_amd(self.lanes, literal))?;
                self.assume(size, Purpose::Assertion, Bond::Meets);
            }
            // As in `if (threads == WARP) __syncwarp(); else __syncthreads();`.
            (Unknown | Threads, Written(literal))
                if is_equality
                    && literal.constant().is_some()
                    && let Some(barrier) = governed_barrier(node) =>
            {
                self.assume(other.size(Form::Whole)?, Purpose::FirstWarp, Bond::Meets);
                self.summary.evidence.in_step.get_or_insert(barrier);
            }
            (Unknown | OfWidth, Written(_)) if is_equality && other.size(Form::Whole).is_some() => {
                return Some(WidthTest);
            }
            // As in `if (distance < 64) shuffle(v, distance); else ...`.
            (Unknown | Written(_) | Parts(_), Written(_))
                if matches!(operator, "<" | ">=")
                    && other.value.number == Some(64)
                    && self.steers_operation(subject.node) =>
            {
                self.assume(bound?, Purpose::FirstWarp, Bond::Meets);
            }
            (Lane(size), _) if is_equality => {
                if let Some(last) = other.size(Form::LessOne).filter(|last| !last.is_native()) {
                    let differs = last.lanes_when_wide() != size.lanes_when_wide();
                    let purpose = if differs { Purpose::LastLane } else { Purpose::Companion };
                    self.assume(last, purpose, if differs { Bond::Organizes } else { Bond::Tiles });
                    return Some(Leader(if differs { last } else { size }));
                }
                self.tie(shape, if other.value.crosses { Bond::Meets } else { Bond::Organizes });
                return Some(Leader(size));
            }
            (Lane(_), Distance(_)) => self.tie(shape, Bond::Organizes),
            (Lane(lane), Warps { size, .. }) if lane.is_native() != size.is_native() => {
                self.tie(shape, Bond::Meets);
                self.tie(other.value.shape, Bond::Meets);
            }
            (Lane(_) | Thread { .. } | Warp { .. } | Counter(_), Warps { of_block: true, .. }) => {
                self.tie(shape, Bond::Organizes);
                self.tie(other.value.shape, Bond::Organizes);
                return Some(Leader(warps_size(other.value)?));
            }
            (Warp { size, .. }, _) if is_equality && other.value.number == Some(0) => {
                self.tie(shape, Bond::Organizes);
                return Some(Leader(size));
            }
            (Thread { in_grid: false } | Threads, _) if !is_equality => {
                let size = bound.or(other.size(Form::Whole).filter(|_| shape == Threads))?;
                return governs_operation(self, node).then_some(Leader(size));
            }
            (Thread { in_grid: true }, Written(literal)) if operator == ">=" => {
                node.clause().statement().filter(|&branch| leaves(branch))?;
                let size = Fixed { lanes: 32, literal, site: other.node };
                other.value.number.filter(|threads| threads % 64 == 32)?;
                self.assume(Size::Fixed(size), Purpose::PartialWave, Bond::Meets);
            }
            _ => return None,
        }
        Some(Unknown)
    }

    fn is_asserted(&self, test: Node<'p>) -> bool {
        // One in a branch says what that branch needs, and other GPUs may take another.
        let mut around = test.clause().statement().into_iter().flat_map(Statement::ancestors);
        if around.any(|statement| statement.kind() == StatementKind::If) {
            return false;
        }
        let call = test.wrapped().as_argument().filter(|&(_, position)| position == 0);
        call.and_then(|(call, _)| call.name())
            .is_some_and(|name| guards::asserts(self.lanes.file, name))
    }

    /// Whether an `if` hands the name that it tests to something that may work across lanes.
    fn steers_operation(&self, subject: Node<'p>) -> bool {
        let Some(variable) = subject.as_name().and_then(Token::variable) else { return false };
        let branch = subject.clause().statement().filter(|it| it.kind() == StatementKind::If);
        let uses =
            variable.uses().filter(|&used| branch.is_some_and(|it| it.tokens().contains(used)));
        let mut calls = uses.filter_map(|used| Some(used.node()?.as_argument()?.0));
        calls.any(|call| {
            let is_shuffle = |kind| kind == Kind::ShuffleBy;
            let wrappers = call.name().into_iter().flat_map(|name| self.lanes.callees(name));
            self.lanes.builtin_called(call).is_some_and(|it| is_shuffle(it.kind))
                || wrappers
                    .filter_map(|it| self.lanes.returned_operation(it))
                    .any(|it| is_shuffle(it.kind))
        })
    }

    /// A value as a condition. `if (lane)` tests for the leader too.
    pub(super) fn as_test(&mut self, value: Value<'p>) -> Value<'p> {
        let shape = match value.shape {
            Shape::Lane(size) => {
                self.tie(value.shape, Bond::Organizes);
                Shape::Leader(size)
            }
            Shape::Leader(_) | Shape::WidthTest => value.shape,
            _ => Shape::Unknown,
        };
        Value { shape, ..value }
    }

    pub(super) fn connect(
        &mut self,
        operator: &str,
        left: Value<'p>,
        right: Value<'p>,
    ) -> Value<'p> {
        let both = [self.as_test(left), self.as_test(right)];
        let crosses = left.crosses || right.crosses;
        let shape =
            both.iter().map(|it| it.shape).find(|&it| it != Shape::Unknown).unwrap_or_default();
        if crosses {
            self.tie(shape, Bond::Meets);
        }
        let deciding = operator == "||";
        let truths = both.map(|it| it.number.map(|number| number != 0));
        let truth = if truths.contains(&Some(deciding)) {
            Some(deciding)
        } else {
            truths[0].and(truths[1])
        };
        Value { shape, number: truth.map(i64::from), crosses }
    }

    pub(super) fn choice(
        &mut self,
        test: Node<'p>,
        then: Node<'p>,
        otherwise: Node<'p>,
    ) -> Value<'p> {
        let condition = self.value(test);
        if let Some(number) = condition.number {
            return self.value(if number == 0 { otherwise } else { then });
        }
        let condition = self.as_test(condition);
        self.guards.push(Guard {
            span: then.span().join(otherwise.span()),
            branch: None,
            condition,
            is_dead: false,
        });
        let arms = [self.value(then), self.value(otherwise)];
        self.guards.pop();
        // `n < 32 ? n : 32` is 32 where it matters.
        let words = |node: Node<'p>| node.peeled().tokens().iter().map(Token::text);
        let is_clamp = matches!(test.peeled().expr(), Expr::Binary { operator: "<" | "<=", left, right }
            if words(left).eq(words(then)) && words(right).eq(words(otherwise)));
        if is_clamp {
            least(arms, test.first_token())
        } else {
            arms[0].or(arms[1], test.first_token())
        }
    }
}

/// The lesser of two values, or the width that bounds the other.
pub(super) fn least<'p>([a, b]: [Value<'p>; 2], at: Token<'p>) -> Value<'p> {
    match (a.number, b.number) {
        (Some(first), Some(second)) => {
            if first <= second {
                a
            } else {
                b
            }
        }
        // Whoever bounds the hardware's width knows of it.
        _ if a.follows_width() && b.number.is_some() || b.follows_width() && a.number.is_some() => {
            let bound = a.number.or(b.number).filter(|&bound| bound <= 32);
            bound.map_or(a.or(b, at), |bound| Value { number: Some(bound), ..Value::default() })
        }
        _ if matches!(a.shape, Shape::Width(..)) && b.shape == Shape::Threads => {
            Shape::OfWidth.into()
        }
        _ if matches!(b.shape, Shape::Width(..)) && a.shape == Shape::Threads => {
            Shape::OfWidth.into()
        }
        (Some(32 | 64), None) if !b.is_known() => a,
        (None, Some(32 | 64)) if !a.is_known() => b,
        _ => a.or(b, at),
    }
}

fn warps_size(count: Value<'_>) -> Option<Size<'_>> {
    if let Shape::Warps { size, .. } = count.shape { Some(size) } else { None }
}

/// Whether a test is that of an `if` around something that may work across lanes.
fn governs_operation<'p>(reader: &Reader<'_, 'p>, test: Node<'p>) -> bool {
    let branch = test.clause().statement().filter(|it| it.kind() == StatementKind::If);
    let branch = branch.filter(|_| test.clause().role() == Role::Condition);
    let mut words = branch.into_iter().flat_map(|branch| branch.tokens().iter());
    words.any(|word| {
        word.is_identifier() && word.variable().is_none() && reader.lanes.may_lead_to_lanes(word)
    })
}

/// The barrier of one warp, if that is all that the `if` with this test governs.
fn governed_barrier(test: Node<'_>) -> Option<Token<'_>> {
    let body =
        test.clause().statement().filter(|it| it.kind() == StatementKind::If)?.children().next()?;
    let first = body.children().next().unwrap_or(body).tokens().first()?;
    lanes::operation(first.text()).filter(|it| it.kind == Kind::Barrier).map(|_| first)
}

/// Whether an `if` ends in `return` or `continue`, so that what follows runs only where it fails.
pub(super) fn leaves(branch: Statement<'_>) -> bool {
    let body = branch.children().next().filter(|_| branch.kind() == StatementKind::If);
    let last = body.map(|body| {
        body.children().last().filter(|_| body.kind() == StatementKind::Block).unwrap_or(body)
    });
    last.and_then(|last| last.tokens().first())
        .is_some_and(|word| word.is("return") || word.is("continue"))
}

/// Whether an `#if` around the token compares something with 32 or 64.
pub(super) fn is_under_directive_on_width(token: Token<'_>) -> bool {
    let branch = token.source().branch_at(token.span().start);
    let branches = std::iter::successors(branch, |it| it.previous().or(it.parent()));
    let mut words =
        branches.take(limits::WIDTH_DIRECTIVES).flat_map(|it| it.directive().operands().iter());
    words.any(|word| {
        literal::integer(word.text()).is_some_and(|number| matches!(number.value, 32 | 64))
    })
}
