//! What operators make of widths, threads, lanes and warps.

use hiplint_syntax::{Expr, Node, Role, condition};

use super::{Reader, place};
use crate::lanes::summary::{Bond, Purpose};
use crate::lanes::value::{Form, Shape, Size, Value};

/// One side of an operator.
#[derive(Clone, Copy)]
pub(super) struct Operand<'p> {
    pub node: Node<'p>,
    pub value: Value<'p>,
}

impl<'p> Operand<'p> {
    pub fn size(self, form: Form) -> Option<Size<'p>> {
        self.value.size(form, self.node.peeled())
    }
}

impl<'p> Reader<'_, 'p> {
    pub(super) fn operand(&mut self, node: Node<'p>) -> Operand<'p> {
        Operand { node, value: self.value(node) }
    }

    pub(super) fn unary(&mut self, operator: &str, operand: Node<'p>) -> Value<'p> {
        let value = self.value(operand);
        let unknown = Value { crosses: value.crosses, ..Value::default() };
        match (operator, value.shape) {
            ("~", Shape::Width(Form::LessOne, name)) | ("-", Shape::Width(Form::Whole, name)) => {
                Shape::Width(Form::Complement, name).into()
            }
            ("~", _) if value.number.is_some() => {
                Value { number: value.number.map(|n| !n), ..value }
            }
            ("-", _) if value.number.is_some() => {
                Value { number: value.number.and_then(i64::checked_neg), ..value }
            }
            ("!", _) => {
                let test = self.as_test(value);
                Value { number: value.number.map(|n| (n == 0).into()), ..test }
            }
            ("&", _) if value.number.is_some() => {
                // Whoever gets its address may change it.
                self.places.extend(place(operand).map(|place| (place, unknown)));
                unknown
            }
            ("++" | "--" | "+", _) if value.number.is_none() => value,
            _ => unknown,
        }
    }

    pub(super) fn binary(
        &mut self,
        node: Node<'p>,
        operator: &str,
        left: Node<'p>,
        right: Node<'p>,
    ) -> Value<'p> {
        let (left, right) = (self.operand(left), self.operand(right));
        let crosses = left.value.crosses || right.value.crosses;
        let number = left.value.number.zip(right.value.number);
        let number = number.and_then(|(a, b)| condition::apply(operator, a, b));
        let shape = match operator {
            "," => return right.value,
            "==" | "!=" | "<" | "<=" | ">" | ">=" => self.compare(node, operator, left, right),
            "&&" | "||" => return self.connect(operator, left.value, right.value),
            _ if let Some(number) = number => return fold(node, operator, left, right, number),
            "%" => self.remainder(left, right.size(Form::Whole)),
            "&" => {
                self.masked(left, right).or_else(|| self.masked(right, left)).unwrap_or_default()
            }
            "/" => self.quotient(left, right, Form::Whole),
            ">>" => self
                .shifted(left, right)
                .unwrap_or_else(|| self.quotient(left, right, Form::Logarithm)),
            "<<" => (self.shifted(left, right))
                .or_else(|| self.product(left, right, Form::Logarithm))
                .unwrap_or_default(),
            "*" => (self.product(left, right, Form::Whole))
                .or_else(|| self.product(right, left, Form::Whole))
                .unwrap_or_default(),
            "+" | "|" => {
                (self.sum(left, right)).or_else(|| self.sum(right, left)).unwrap_or_default()
            }
            "-" => match left.value.shape {
                Shape::Width(Form::Whole, name) if right.value.number == Some(1) => {
                    Shape::Width(Form::LessOne, name)
                }
                _ if matches!(right.value.shape, Shape::Lane(_)) => {
                    self.group_start(node, left, right)
                }
                _ => self.sum(left, right).unwrap_or_default(),
            },
            "^" if left.value.counts_threads() => left.value.shape,
            _ => Shape::Unknown,
        };
        let follows_width = left.value.follows_width() || right.value.follows_width();
        let shape = if shape == Shape::Unknown && follows_width { Shape::OfWidth } else { shape };
        Value { shape, number, crosses }
    }

    /// `thread - lane`, or the address of the slot of a group's first thread.
    fn group_start(&mut self, node: Node<'p>, left: Operand<'p>, lane: Operand<'p>) -> Shape<'p> {
        let is_read = matches!(
            node.wrapped().parent().map(Node::expr),
            Some(Expr::Unary { operator: "*", .. })
        );
        if is_read && !self.item.tokens().has("__syncthreads") {
            self.summary.evidence.in_step.get_or_insert(lane.node.first_token());
            self.tie(lane.value.shape, Bond::Meets);
        }
        match lane.value.shape {
            Shape::Lane(size) if left.value.counts_threads() => Shape::WholeWarps(size),
            _ => Shape::Unknown,
        }
    }

    fn remainder(&mut self, dividend: Operand<'p>, size: Option<Size<'p>>) -> Shape<'p> {
        let Some(size) = size else { return Shape::Unknown };
        match dividend.value.shape {
            _ if dividend.value.counts_threads() => {
                self.split_threads(dividend, size, Purpose::Lane);
                Shape::Lane(size)
            }
            Shape::Threads if !size.is_native() => {
                self.assume(size, Purpose::Companion, Bond::Tiles);
                Shape::Unknown
            }
            _ => Shape::Unknown,
        }
    }

    /// Notes a split of the threads into groups, unless it splits a wave on purpose.
    fn split_threads(&mut self, threads: Operand<'p>, size: Size<'p>, purpose: Purpose) {
        let is_native_lane = matches!(threads.value.shape, Shape::Lane(Size::Native(_)));
        if !is_native_lane || self.context.rows_of.is_some() {
            self.assume(size, purpose, Bond::Tiles);
        }
    }

    fn masked(&mut self, value: Operand<'p>, mask: Operand<'p>) -> Option<Shape<'p>> {
        if let Some(size) = mask.size(Form::LessOne) {
            return Some(self.remainder(value, Some(size)));
        }
        // `thread & ~31` and `lane & 32` are where the thread's group starts.
        let size = mask.size(Form::Complement).or(mask.size(Form::Whole))?;
        if value.value.counts_threads() {
            if mask.size(Form::Complement).is_some() {
                self.split_threads(value, size, Purpose::WarpNumber);
            }
        } else if mask.size(Form::Complement).is_none() {
            return None;
        }
        Some(Shape::WholeWarps(size))
    }

    /// A shift that makes a distance, or that picks a lane's bit.
    fn shifted(&mut self, left: Operand<'p>, amount: Operand<'p>) -> Option<Shape<'p>> {
        match (left.value.shape, amount.value.shape) {
            (Shape::Width(Form::Whole, name), _) if amount.value.number == Some(1) => {
                Some(Shape::Width(Form::Half, name))
            }
            (_, Shape::Width(Form::Logarithm, name)) if left.value.number == Some(1) => {
                Some(Shape::Width(Form::Whole, name))
            }
            (_, Shape::Counter(bound)) if left.value.number == Some(1) => {
                self.operand(bound).size(Form::Logarithm).map(Shape::Distance)
            }
            (_, Shape::Counter(_)) => left.size(Form::Half).map(Shape::Distance),
            (_, Shape::Lane(size)) => {
                let bond = if left.value.crosses { Bond::Meets } else { Bond::Organizes };
                self.tie(Shape::Lane(size), bond);
                Some(Shape::Unknown)
            }
            _ => None,
        }
    }

    fn quotient(&mut self, left: Operand<'p>, right: Operand<'p>, form: Form) -> Shape<'p> {
        let divisor = right.value.number.filter(|_| form == Form::Whole);
        match (left.value.shape, right.size(form)) {
            (Shape::Width(Form::Whole, name), _) if divisor == Some(2) => {
                Shape::Width(Form::Half, name)
            }
            (Shape::Times32, _) if let Some(threads) = divisor => Shape::Parts(threads / 32),
            (Shape::Lane(Size::Native(_)), Some(_)) if self.context.rows_of.is_none() => {
                Shape::Unknown
            }
            (shape, Some(size)) if left.value.counts_threads() => {
                self.assume(size, Purpose::WarpNumber, Bond::Tiles);
                self.summary.needs.numbers_waves |= size.is_native();
                Shape::Warp { size, in_grid: shape == Shape::Thread { in_grid: true } }
            }
            (Shape::Blocks, _) => Shape::Blocks,
            (shape, Some(size)) => {
                let of_block = shape == Shape::Threads;
                // As an array's size it is an upper bound.
                if of_block && !size.is_native() && left.node.clause().role() != Role::ArrayBound {
                    self.assume(size, Purpose::WarpCount, Bond::Tiles);
                }
                Shape::Warps { size, of_block }
            }
            (Shape::Unknown, None) => divisor.map_or(Shape::Unknown, Shape::Parts),
            _ => Shape::Unknown,
        }
    }

    fn product(&mut self, left: Operand<'p>, right: Operand<'p>, form: Form) -> Option<Shape<'p>> {
        match (left.value.shape, right.size(form)) {
            // `warps * blockIdx.x` numbers the warps of the grid.
            (Shape::Warps { size, .. }, _) if right.value.shape == Shape::Block => {
                self.assume(size, Purpose::WarpCount, Bond::Tiles);
                Some(Shape::Block)
            }
            (Shape::Block, _) if matches!(right.value.shape, Shape::Warps { .. }) => None,
            (Shape::Warp { size: own, .. } | Shape::Warps { size: own, .. }, Some(size)) => {
                let is_warp = matches!(
                    left.value.shape,
                    Shape::Warp { .. } | Shape::Warps { of_block: true, .. }
                );
                if own.is_native() != size.is_native() && is_warp {
                    // `wave * 32` may be the start of a row of 32 slots, until a lane is added.
                    self.assume(size, Purpose::Scale, Bond::Tiles);
                } else if is_warp {
                    self.assume(size, Purpose::Companion, Bond::Tiles);
                }
                let is_own = is_warp
                    && (size.is_native() || size.lanes_when_wide() == own.lanes_when_wide());
                Some(Shape::WholeWarps(if is_own { own } else { size }))
            }
            (Shape::Block | Shape::Blocks, _) => Some(left.value.shape),
            (Shape::Threads, _) if right.value.shape == Shape::Threads => Some(Shape::Threads),
            (Shape::Unknown, Some(size)) if size.lanes_when_wide() == 32 => Some(Shape::Times32),
            _ => None,
        }
    }

    fn sum(&mut self, left: Operand<'p>, right: Operand<'p>) -> Option<Shape<'p>> {
        use Shape::*;
        let is_offset = !right.value.counts_threads();
        Some(match (left.value.shape, right.value.shape) {
            (Lane(lane), WholeWarps(start)) => {
                if lane.lanes_when_wide() != start.lanes_when_wide() {
                    self.tie(left.value.shape, Bond::Meets);
                    self.tie(right.value.shape, Bond::Meets);
                }
                Thread { in_grid: false }
            }
            (Thread { .. }, Block) => Thread { in_grid: true },
            (Thread { .. }, _) if is_offset => left.value.shape,
            (Lane(size) | FromLane(size), _) if is_offset => FromLane(size),
            (Warp { size, .. }, Block) => Warp { size, in_grid: true },
            (Warp { .. } | Block | WholeWarps(_), Unknown | Written(_) | Counter(_)) => {
                left.value.shape
            }
            (Threads, Width(..) | Written(_) | Unknown) => {
                let addend = right.size(Form::LessOne).or(right.size(Form::Whole));
                if let Some(size) = addend.filter(|size| !size.is_native()) {
                    self.assume(size, Purpose::Companion, Bond::Tiles);
                }
                Threads
            }
            (Warps { .. }, Unknown) if right.value.number == Some(1) => left.value.shape,
            (Times32, Written(_) | Unknown) if right.value.number.is_some() => Times32,
            _ => return None,
        })
    }
}

/// A constant expression. It keeps the literal behind an operand where it only changes its form.
fn fold<'p>(
    node: Node<'p>,
    operator: &str,
    left: Operand<'p>,
    right: Operand<'p>,
    number: i64,
) -> Value<'p> {
    let is_named = |operand: Operand<'p>| matches!(operand.value.shape, Shape::Written(it) if !node.span().covers(it.node.span()) || it.node.clause() != node.clause());
    let form = if operator == ">>" { Form::Logarithm } else { Form::Whole };
    let shape = match (operator, left.value.number, right.value.number) {
        ("-" | ">>", _, Some(1)) | ("/", _, Some(2)) if is_named(left) => left.value.shape,
        ("<<", Some(1), _) if is_named(right) => right.value.shape,
        ("/" | ">>", _, _) if let Some(size) = right.size(form) => {
            Shape::Warps { size, of_block: false }
        }
        _ => return Value::written(number, node),
    };
    Value { shape, number: Some(number), crosses: false }
}
