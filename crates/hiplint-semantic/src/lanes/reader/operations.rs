//! How far each cross-lane operation reaches, and which numbers steer it.

use hiplint_mappings::lanes::{self, Kind, Operation};
use hiplint_syntax::{Call, Role, StatementKind, Token, limits};

use super::Reader;
use super::arithmetic::Operand;
use crate::lanes::operations::{is_any, selects_part};
use crate::lanes::summary::{Bond, Purpose};
use crate::lanes::value::{Form, Literal, Shape, Size, Value};

/// A constant distance between lanes that meet.
pub(super) struct Step<'p> {
    distance: Operand<'p>,
    purpose: Purpose,
}

impl<'p> Reader<'_, 'p> {
    /// A call of a vendor's function.
    pub(super) fn operation(
        &mut self,
        call: Call<'p>,
        operation: Operation,
        arguments: &[Operand<'p>],
    ) -> Value<'p> {
        let name = call.name().unwrap_or(call.node().first_token());
        let at = |position: Option<usize>| arguments.get(position?).copied();
        match operation.kind {
            Kind::LaneId | Kind::WarpId => return self.native_index(call, name, operation.kind),
            Kind::LaneMask => return Value::CROSSING,
            Kind::Barrier => return self.barrier(name, at(operation.mask)),
            _ => {}
        }
        let source = at(operation.operand);
        let is_in_own_part = match operation.kind {
            Kind::ShuffleFrom => source.is_some_and(|it| is_within_own_group(it.value)),
            Kind::Ballot => selects_part(name),
            _ => false,
        };
        if self.is_pinned(at(operation.width)) || is_in_own_part {
            self.summary.evidence.pinned.get_or_insert(name);
            // What stays within a group of 32 is rightly stored by that group's leader.
            return Value::default();
        }
        self.meet_guards(name);
        arguments.iter().for_each(|argument| self.tie_index(argument.value.shape));
        let mut spans_wave = !(is_any(operation.name) && only_prolongs_loop(call));
        match (operation.kind, source) {
            (Kind::ShuffleBy, Some(distance)) => {
                self.step(distance, Purpose::ShuffleStep);
                spans_wave = match distance.value.shape {
                    Shape::Distance(size) => size.is_native(),
                    Shape::Width(..) => true,
                    _ => false,
                };
                if spans_wave {
                    self.summary.needs.full_waves.get_or_insert(name);
                }
            }
            (Kind::ShuffleFrom, Some(lane)) => {
                let last = lane.size(Form::LessOne).filter(|size| !size.is_native());
                last.into_iter().for_each(|size| self.assume(size, Purpose::LastLane, Bond::Meets));
            }
            _ => {}
        }
        let evidence = &mut self.summary.evidence;
        if spans_wave { &mut evidence.wave } else { &mut evidence.unpinned }.get_or_insert(name);
        Value::CROSSING
    }

    fn tie_index(&mut self, shape: Shape<'p>) {
        if matches!(shape, Shape::Lane(_) | Shape::FromLane(_) | Shape::Warp { .. }) {
            self.tie(shape, Bond::Meets);
        }
    }

    fn native_index(&mut self, call: Call<'p>, name: Token<'p>, kind: Kind) -> Value<'p> {
        let size = Size::Native(name);
        // With `__lane_id() & 31` and the like, the author keeps groups within the wave.
        let outer = call.node().wrapped().parent().map(|outer| outer.expr());
        if !matches!(
            outer,
            Some(hiplint_syntax::Expr::Binary { operator: "&" | "%" | "/" | ">>", .. })
        ) {
            self.summary.evidence.native.get_or_insert(name);
        }
        if kind == Kind::LaneId { Shape::Lane(size) } else { Shape::Warp { size, in_grid: false } }
            .into()
    }

    /// A barrier brings no values together. But a chosen mask of 32 bits names the hardware's lanes,
    /// and only the first 32 of them.
    fn barrier(&mut self, name: Token<'p>, mask: Option<Operand<'p>>) -> Value<'p> {
        self.summary.evidence.in_step.get_or_insert(name);
        let is_narrow = |mask: Operand<'p>| self.lanes.value_bits(mask.node) == Some(32);
        if mask.is_some_and(|mask| {
            mask.value.number.is_none() && !mask.value.crosses && is_narrow(mask)
        }) {
            self.meet_guards(name);
            self.summary.evidence.wave.get_or_insert(name);
        }
        Value::default()
    }

    /// Whether an operation's width keeps it within 32 lanes. One that is not known is taken to.
    fn is_pinned(&mut self, width: Option<Operand<'p>>) -> bool {
        let Some(width) = width else { return false };
        match width.size(Form::Whole) {
            Some(size @ Size::Fixed(fixed)) if fixed.lanes == 64 => {
                self.assume(size, Purpose::Width, Bond::Meets);
                false
            }
            Some(size @ Size::Fixed(_)) => {
                self.assume(size, Purpose::Width, Bond::Tiles);
                true
            }
            size => size.is_none(),
        }
    }

    /// A library's template that works across a warp, such as `cub::WarpReduce<int>`.
    pub(super) fn collective(
        &mut self,
        name: Token<'p>,
        arguments: &[Operand<'p>],
    ) -> Option<Value<'p>> {
        let position = lanes::collective_width_argument(name.text())?;
        let is_of_library = name.qualifier().is_some_and(|space| lanes::is_library(space.text()));
        if arguments.is_empty() || !(is_of_library || self.lanes.definitions(name).is_empty()) {
            return None;
        }
        let is_pinned = self.is_pinned(arguments.get(position).copied());
        let evidence = &mut self.summary.evidence;
        if is_pinned { &mut evidence.pinned } else { &mut evidence.wave }.get_or_insert(name);
        Some(Value { crosses: !is_pinned, ..Value::default() })
    }

    /// Notes a distance over which lanes meet, in a shuffle or through shared memory.
    pub(super) fn step(&mut self, distance: Operand<'p>, purpose: Purpose) {
        let is_telling = matches!(distance.value.shape, Shape::Distance(_) | Shape::Width(..))
            || matches!(distance.value.number, Some(8 | 16 | 32));
        if is_telling && self.steps.len() < limits::LANE_ASSUMPTIONS {
            self.steps.push(Step { distance, purpose });
        }
    }

    /// A series says how wide a warp is by its longest step.
    pub(super) fn finish_steps(&mut self) {
        let steps = std::mem::take(&mut self.steps);
        let has = |wanted| steps.iter().any(|step| step.distance.value.number == Some(wanted));
        // Beside a reduction of the whole wave, one from 16 is a second stage with 32 inputs at most.
        let is_native = |step: &Step<'p>| {
            step.distance.value.follows_width()
                || matches!(step.distance.value.shape, Shape::Distance(Size::Native(_)))
        };
        let reaches_64 = has(32) || steps.iter().any(is_native);
        for Step { distance, purpose } in &steps {
            let (size, purpose) = match (distance.value.shape, distance.value.number) {
                (Shape::Distance(Size::Native(_)), _) => continue,
                (Shape::Distance(size), _) if *purpose == Purpose::ShuffleStep => {
                    (Some(size), Purpose::ShuffleLoop)
                }
                (Shape::Distance(size), _) => (Some(size), *purpose),
                (_, Some(longest @ (16 | 32))) if has(longest / 2) => {
                    (distance.size(Form::Half), *purpose)
                }
                _ => continue,
            };
            let is_longest = |size: &Size<'p>| match size.lanes_when_wide() {
                32 => !reaches_64,
                // A block may sum through memory from any distance.
                _ => purpose != Purpose::SharedStep,
            };
            if let Some(size) = size.filter(is_longest) {
                self.assume(size, purpose, Bond::Meets);
            }
        }
    }
}

/// Whether a 16 is given to a helper that the same function also gives 32, as the next stage.
pub(super) fn has_wider_stage(literal: Literal<'_>) -> bool {
    let is_wider = || {
        let use_of_16 = literal.node.parent().filter(|_| literal.value == 16)?;
        let name = use_of_16.as_name().or_else(|| use_of_16.as_call()?.name())?;
        let position = use_of_16.children().position(|child| child == literal.node)?;
        let others =
            literal.node.clause().item().tokens().occurrences(name.text()).filter_map(Token::node);
        let mut given = others
            .flat_map(|it| [Some(it), it.parent()])
            .filter_map(|it| it?.children().nth(position));
        Some(given.any(|argument| argument.as_integer().is_some_and(|it| it.value == 32)))
    };
    is_wider() == Some(true)
}

/// Whether a source lane is counted from the start of the caller's own group, or from the caller.
fn is_within_own_group(lane: Value<'_>) -> bool {
    matches!(
        lane.shape,
        Shape::WholeWarps(_) | Shape::Thread { .. } | Shape::FromLane(Size::Native(_))
    )
}

/// `while (__any(i < end))`: the body already copes with lanes that are done, so more of them
/// change nothing.
pub(super) fn only_prolongs_loop(call: Call<'_>) -> bool {
    let clause = call.node().clause();
    let kind = clause.statement().map(|statement| statement.kind());
    call.node().wrapped().parent().is_none()
        && clause.role() == Role::Condition
        && matches!(kind, Some(StatementKind::For | StatementKind::While))
}
