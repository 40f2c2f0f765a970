//! Arrays with a slot for each lane or warp, sums through shared memory, and stores of results.

use hiplint_syntax::{Clause, Expr, Node, Variable};

use super::Reader;
use super::arithmetic::Operand;
use crate::lanes::summary::{Bond, Purpose};
use crate::lanes::value::{Form, Shape, Size, Value};

/// One pair of an array's brackets.
#[derive(Default)]
pub(super) struct Dimension<'p> {
    bound: Option<Operand<'p>>,
    /// A lane of the hardware's stores to it.
    is_per_lane: bool,
    /// How the warps that index it are sized.
    per_warp: Option<Size<'p>>,
    /// The bounds of the loops that index it, and the counts of warps that do.
    loops: Vec<Operand<'p>>,
}

impl<'p> Reader<'_, 'p> {
    pub(super) fn bound(&mut self, array: Variable<'p>, clause: Clause<'p>) {
        let bound = clause.root().map(|node| self.operand(node));
        let depth = (0..).find(|&depth| !self.arrays.contains_key(&(array, depth))).unwrap_or(0);
        self.arrays.insert((array, depth), Dimension { bound, ..Dimension::default() });
    }

    pub(super) fn element(
        &mut self,
        node: Node<'p>,
        object: Node<'p>,
        index: Node<'p>,
    ) -> Value<'p> {
        let crosses = self.value(object).crosses;
        let shape = self.value(index).shape;
        if let Shape::Warp { size: Size::Native(name), in_grid: true } = shape {
            self.summary.needs.wave_per_row.get_or_insert(name);
        }
        if let Some((array, depth)) = indexed(object) {
            let is_shared = array.ty().has("__shared__") || array.ty().has("volatile");
            if is_shared {
                self.shared_step(index);
            }
            if is_shared && matches!(shape, Shape::Warp { .. }) && !self.has_lane_index(node) {
                self.tie(shape, Bond::Organizes);
            }
            let bound = match shape {
                Shape::Counter(bound) => Some(self.operand(bound)),
                Shape::Warps { .. } => Some(self.operand(index)),
                _ => None,
            };
            let dimension = self.arrays.entry((array, depth)).or_default();
            dimension.loops.extend(bound.filter(|_| is_shared));
            match shape {
                Shape::Lane(size) => {
                    dimension.is_per_lane |= size.is_native() && is_stored_to(node)
                }
                Shape::Warp { size, .. } => dimension.per_warp = Some(size),
                _ => {}
            }
        }
        Value { crosses, ..Value::default() }
    }

    /// Whether a lane picks the element too, as in `tile[row][column]`. It is then a thread's slot.
    fn has_lane_index(&mut self, element: Node<'p>) -> bool {
        let is_index = |node: &Node<'p>| {
            matches!(node.expr(), Expr::Index { .. }) && node.first_token() == element.first_token()
        };
        let whole = element.ancestors().take_while(is_index).last().unwrap_or(element);
        let mut indices =
            whole.descendants().filter(is_index).filter_map(|it| it.children().nth(1));
        indices.any(|index| matches!(self.value(index).shape, Shape::Lane(_)))
    }

    /// The 16 of `cells[thread + 16]`.
    fn shared_step(&mut self, index: Node<'p>) {
        if let Expr::Binary { operator: "+" | "^", left, right } = index.peeled().expr()
            && self.value(left).counts_threads()
        {
            let distance = self.operand(right);
            self.step(distance, Purpose::SharedStep);
        }
    }

    /// What other lanes hold is stored to `target`, so the warp that picks the place stands for them.
    pub(super) fn store_crossing(&mut self, target: Node<'p>) {
        let mut base = target;
        loop {
            base = match base.expr() {
                Expr::Index { object, index } => {
                    match self.value(index).shape {
                        shape @ Shape::Warp { .. } => self.tie(shape, Bond::Meets),
                        Shape::Thread { in_grid: true } => {
                            self.summary
                                .needs
                                .per_thread_result
                                .get_or_insert(target.first_token());
                        }
                        _ => {}
                    }
                    object
                }
                Expr::Member { object: inner, .. }
                | Expr::Unary { operand: inner, .. }
                | Expr::Parentheses(inner) => inner,
                _ => break,
            };
        }
        if let Some(variable) = base.as_name().and_then(|name| name.variable()) {
            self.places.entry((variable, "")).or_default().crosses = true;
        }
    }

    pub(super) fn finish_arrays(&mut self) {
        let mut dimensions: Vec<_> = self.arrays.drain().collect();
        dimensions.sort_by_key(|((array, depth), _)| (array.name().span(), *depth));
        for (_, Dimension { bound, is_per_lane, per_warp, loops }) in dimensions {
            let size = bound.and_then(|bound| bound.size(Form::Whole));
            if let Some(size) = size
                .filter(|size| size.lanes_when_wide() == 32 && is_per_lane && per_warp.is_none())
            {
                self.assume(size, Purpose::LaneArray, Bond::Meets);
            }
            for bound in loops.into_iter().filter(|_| per_warp.is_some()) {
                let is_native = per_warp.is_some_and(Size::is_native);
                match (bound.value.shape, bound.value.number) {
                    (Shape::Warps { .. }, _) => {
                        self.tie(
                            bound.value.shape,
                            if is_native { Bond::Meets } else { Bond::Organizes },
                        );
                    }
                    (_, Some(count)) if is_native => {
                        self.summary.needs.slot_loops.push((bound.node, count))
                    }
                    _ => {}
                }
            }
        }
    }
}

/// The array before some pairs of brackets, and how many those are.
fn indexed(object: Node<'_>) -> Option<(Variable<'_>, usize)> {
    match object.expr() {
        Expr::Index { object, .. } => indexed(object).map(|(array, depth)| (array, depth + 1)),
        _ => Some((object.as_name()?.variable()?, 0)),
    }
}

fn is_stored_to(element: Node<'_>) -> bool {
    element.ancestors().any(|outer| {
        matches!(outer.expr(), Expr::Assign { target, .. } if target.first_token() == element.first_token())
    })
}
