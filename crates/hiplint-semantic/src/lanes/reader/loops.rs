//! Variables that loops step: distances, counters and strides.

use hiplint_syntax::{Expr, Node, Role, Token, Variable, limits};

use super::Reader;
use crate::lanes::summary::{Bond, Purpose};
use crate::lanes::value::{Form, Shape, Size, Value};

#[derive(Clone, Copy, PartialEq)]
enum Step {
    Halves,
    Doubles,
    Counts,
    Other,
}

impl<'p> Reader<'_, 'p> {
    /// What a variable is in the loop that steps it, given the value at `node` that it starts from.
    pub(super) fn progression(
        &mut self,
        variable: Variable<'p>,
        node: Node<'p>,
        start: Value<'p>,
    ) -> Value<'p> {
        let is_start = start.number.is_some() || start.follows_width();
        if !is_start || !variable.is_reassigned() {
            return start;
        }
        let offset = node.span().start;
        let later = || {
            let uses = variable.uses().filter(move |used| used.span().start > offset);
            uses.take_while(|used| !is_restart(*used)).take(limits::LOOP_VARIABLE_USES)
        };
        let Some(step) = later().find_map(step_at) else { return start };
        let limit = later().find_map(limit_at);
        let shape = match (step, limit) {
            // A loop that stops short of 1 folds a layout of its own, such as a matrix fragment's.
            (Step::Halves, Some((operator, end))) if self.stops_short(operator, end) => None,
            (Step::Halves, _) => start.size(Form::Half, node_of_width(node)).map(Shape::Distance),
            (Step::Doubles, Some((operator @ ("<" | "<="), end)))
                if matches!(start.number, Some(1 | 2)) =>
            {
                let end = self.operand(end);
                let half = end
                    .size(Form::Half)
                    .filter(|size| operator == "<=" && size.lanes_when_wide() == 32);
                let size = half
                    .or(end.size(Form::Whole))
                    .or(end.size(Form::Half).filter(|_| operator == "<="));
                size.map(Shape::Distance)
            }
            (Step::Counts, Some(("<" | "!=", end))) => Some(Shape::Counter(end)),
            _ => None,
        };
        if let Some(Shape::Distance(size @ Size::Native(_))) = shape {
            self.assume(size, Purpose::ShuffleLoop, Bond::Meets);
        }
        shape.unwrap_or_default().into()
    }

    fn stops_short(&mut self, operator: &str, end: Node<'p>) -> bool {
        let end = self.value(end).number;
        matches!(operator, ">" | ">=") && end.is_none_or(|end| end > i64::from(operator == ">="))
    }

    /// `index += step`, where the step is written at `node`.
    pub(super) fn stride(
        &mut self,
        operator: &str,
        index: Value<'p>,
        node: Node<'p>,
        step: Value<'p>,
    ) {
        if operator != "+=" {
            return;
        }
        self.summary.needs.strides_over_grid |=
            step.shape == Shape::Blocks || matches!(index.shape, Shape::Warp { in_grid: true, .. });
        let Some(size) = step.size(Form::Whole, node.peeled()) else { return };
        match index.shape {
            Shape::Lane(own) | Shape::FromLane(own) => {
                let differs = own.lanes_when_wide() != size.lanes_when_wide();
                let bond = if differs { Bond::Meets } else { Bond::Organizes };
                self.assume(size, Purpose::Stride, bond);
                self.tie(index.shape, bond);
            }
            Shape::Thread { .. } => self.assume(size, Purpose::Companion, Bond::Tiles),
            _ => {}
        }
    }
}

/// The `WIDTH` of `WIDTH / 2`.
fn node_of_width(half: Node<'_>) -> Node<'_> {
    match half.peeled().expr() {
        Expr::Binary { operator: "/" | ">>", left, .. } => left.peeled(),
        _ => half.peeled(),
    }
}

/// Whether a use gives the variable a value that owes nothing to its last one.
fn is_restart(used: Token<'_>) -> bool {
    used.precedes("=") && step_at(used).is_none()
}

fn step_at(used: Token<'_>) -> Option<Step> {
    let change = used.node()?.parent()?;
    let (operator, amount) = match change.expr() {
        Expr::Unary { operator: "++", .. } => return Some(Step::Counts),
        Expr::Unary { operator: "--", .. } => return Some(Step::Other),
        Expr::Assign { target, .. } if target.as_name() != Some(used) => return None,
        Expr::Assign { operator: "=", value, .. } => match value.peeled().expr() {
            Expr::Binary { operator, left, right } if left.peeled().text() == used.text() => {
                (operator, right)
            }
            _ => return None,
        },
        Expr::Assign { operator, value, .. } => (operator.trim_end_matches('='), value),
        _ => return None,
    };
    Some(match (operator, amount.peeled().as_integer().map(|it| it.value)) {
        ("/", Some(2)) | (">>", Some(1)) => Step::Halves,
        ("*", Some(2)) | ("<<", Some(1)) => Step::Doubles,
        ("+", _) if amount.text() == used.text() => Step::Doubles,
        ("+", Some(1)) => Step::Counts,
        _ => Step::Other,
    })
}

/// The operator and the bound, where a use is the left side of a loop's test.
fn limit_at(used: Token<'_>) -> Option<(&str, Node<'_>)> {
    let node = used.node()?;
    let is_loop = node.clause().statement()?.kind() != hiplint_syntax::StatementKind::If;
    match node.parent()?.expr() {
        Expr::Binary { operator: operator @ ("<" | "<=" | ">" | ">=" | "!="), left, right }
            if left == node && is_loop && node.clause().role() == Role::Condition =>
        {
            Some((operator, right))
        }
        _ => None,
    }
}
