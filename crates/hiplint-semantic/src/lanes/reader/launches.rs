//! Whether a launch gives a kernel the blocks and the grid that its lanes need.

use std::rc::Rc;

use hiplint_syntax::{Call, Clause, Expr, Item, ItemKind, Node, Token, Variable};

use super::Reader;
use super::arithmetic::Operand;
use crate::lanes::summary::{Assumption, Bond, Context, Fault, Purpose, Summary};
use crate::lanes::value::{Fixed, Form, Literal, Shape, Size, Value};
use crate::sides;

const AXES: [&str; 3] = ["x", "y", "z"];
/// A launch macro takes the kernel, the grid, the block, the shared bytes and the stream first.
const MACRO_ARGUMENTS: usize = 5;

/// A grid or a block along each axis that is given.
type Extents<'p> = Vec<Operand<'p>>;

impl<'p> Reader<'_, 'p> {
    /// Reads a call as a launch, and returns whether it is one.
    pub(super) fn launch(&mut self, call: Call<'p>) -> bool {
        let (kernel, configuration, skipped) = match call.configuration() {
            Some(configuration) => (call.callee(), configuration.arguments().collect(), 0),
            None => {
                let configuration: Vec<_> =
                    call.arguments().skip(1).take(MACRO_ARGUMENTS - 1).collect();
                (call.argument(0), configuration, MACRO_ARGUMENTS)
            }
        };
        // As in `HIP_KERNEL_NAME(kernel<T>)`.
        let kernel = kernel
            .map(Node::peeled)
            .map(|it| it.as_call().and_then(|call| call.argument(0)).unwrap_or(it));
        let name = kernel.and_then(Node::as_name).filter(|name| name.variable().is_none());
        let (Some(name), [grid, block, rest @ ..]) = (name, configuration.as_slice()) else {
            return false;
        };
        let file = self.lanes.file;
        let mut kernels =
            if self.lanes.may_lead_to_lanes(name) { self.lanes.callees(name) } else { Vec::new() };
        kernels.retain(|&item| item.kind() == ItemKind::Function && sides::is_kernel(file, item));
        if kernels.is_empty() {
            return skipped == 0;
        }
        let (grid, block) = (self.extents(*grid), self.extents(*block));
        for &node in rest {
            if let Some(size) = node.descendants().find_map(|part| self.counted_warps(part)) {
                self.assume(size, Purpose::Companion, Bond::Tiles);
            }
        }
        let mut template = self.template_arguments(kernel);
        let mut arguments = self.arguments(call.arguments().skip(skipped));
        // Each context costs a reading of the kernel, so only what may be a width is passed.
        for argument in arguments.iter_mut().chain(&mut template) {
            let leaves_half_a_wave = argument.value.number.is_some_and(|it| it % 64 == 32);
            if argument.size(Form::Whole).or(argument.size(Form::Half)).is_none()
                && !leaves_half_a_wave
            {
                argument.value = Value::default();
            }
        }
        for kernel in kernels {
            let mut context = self.context_for(kernel, &template, &arguments);
            context.rows_of = match block.first().map(|x| x.value.shape) {
                Some(Shape::Width(Form::Whole, width)) => Some(width),
                _ => None,
            };
            let is_reported = context != Context::default() && !self.is_under_width_test(name);
            let inner = self.launched(kernel, context);
            self.summary.faults.extend(inner.faults.iter().filter(|_| is_reported));
            self.judge_launch(name, kernel, &inner, &grid, &block);
        }
        true
    }

    /// A kernel that is right with some numbers is so wherever they are written.
    fn launched(&self, kernel: Item<'p>, context: Context<'p>) -> Rc<Summary<'p>> {
        let is_plain = context.rows_of.is_none()
            && context.parameters.iter().all(|(_, it)| !it.follows_width());
        let key =
            (kernel, context.parameters.iter().map(|&(name, it)| (name, it.number)).collect());
        let known = self.lanes.launches.borrow().get(&key).cloned();
        // Whether a 64 is a fault also hangs on where it is written.
        let is_shared = is_plain && context.parameters.iter().all(|(_, it)| it.number != Some(64));
        if let Some(known) = known.filter(|_| is_shared) {
            return known;
        }
        let summary = self.lanes.summary_in(kernel, context);
        if is_shared && summary.faults.is_empty() {
            self.lanes.launches.borrow_mut().insert(key, summary.clone());
        }
        summary
    }

    fn counted_warps(&mut self, node: Node<'p>) -> Option<Size<'p>> {
        let is_quotient = matches!(node.expr(), Expr::Binary { operator: "/" | ">>", .. });
        match is_quotient.then(|| self.value(node).shape)? {
            Shape::Warps { size, .. } if !size.is_native() => Some(size),
            _ => None,
        }
    }

    fn judge_launch(
        &mut self,
        name: Token<'p>,
        kernel: Item<'p>,
        inner: &Summary<'p>,
        grid: &[Operand<'p>],
        block: &[Operand<'p>],
    ) {
        let Some(&width) = block.first().filter(|_| !inner.evidence.is_empty()) else { return };
        if !self.summary.callees.contains(&kernel) {
            self.summary.callees.push(kernel);
        }
        let has_rows = block[1..].iter().any(|axis| axis.value.number != Some(1));
        let threads =
            block.iter().try_fold(1, |all: i64, axis| all.checked_mul(axis.value.number?));
        let (needs, evidence) = (&inner.needs, inner.evidence);
        let implied = |site: Node<'p>, value| Fixed {
            lanes: 32,
            literal: Literal { node: site, value },
            site,
        };
        let mut faults = Vec::new();
        match (width.size(Form::Whole), width.value.shape) {
            (Some(Size::Fixed(size)), _) if size.lanes == 32 => {
                let is_wrong =
                    evidence.spanning().is_some() && (has_rows || evidence.native.is_some());
                let purpose = if is_wrong { Purpose::BlockWidth } else { Purpose::Companion };
                self.assume(Size::Fixed(size), purpose, Bond::Tiles);
                faults.extend(is_wrong.then_some((size, purpose)));
            }
            (_, Shape::Written(literal))
                if threads.is_some_and(|it| it % 64 == 32) && needs.full_waves.is_some() =>
            {
                faults.push((Fixed { lanes: 32, literal, site: width.node }, Purpose::PartialWave));
            }
            // The smallest block is one warp, and must grow with the kernel's own count of lanes.
            (_, Shape::AtLeast(size)) if size.lanes == 32 && !has_rows => {
                let counts_32 = |fault: &Fault<'p>| fault.assumption.size.lanes == 32;
                let is_wrong = needs.full_waves.is_some() || self.reaches_fault(inner, counts_32);
                faults.extend(is_wrong.then_some((size, Purpose::BlockWidth)));
            }
            (_, Shape::WholeWarps(Size::Fixed(size)))
                if size.lanes == 32 && !has_rows && needs.full_waves.is_some() =>
            {
                faults.push((size, Purpose::PartialWave));
            }
            _ => {}
        }
        if let Some(threads) = threads.filter(|_| faults.is_empty()) {
            let counted =
                needs.slot_loops.iter().filter(|(_, count)| count.checked_mul(32) == Some(threads));
            faults
                .extend(counted.map(|&(bound, count)| (implied(bound, count), Purpose::WarpCount)));
            let is_for_32 = |blocks: &Operand<'p>| match blocks.value.shape {
                Shape::Parts(rows) => rows.checked_mul(32) == Some(threads),
                _ => blocks.value.number.is_some(),
            };
            if needs.wave_per_row.is_some() && !needs.strides_over_grid {
                let blocks = grid.first().filter(|blocks| is_for_32(blocks));
                faults.extend(blocks.map(|blocks| (implied(blocks.node, 0), Purpose::Grid)));
            }
            let mixes_lanes =
                evidence.native.is_some() && evidence.wave.or(evidence.unpinned).is_some();
            if needs.per_thread_result.is_some()
                && mixes_lanes
                && !needs.numbers_waves
                && threads > 64
                && inner.faults.is_empty()
            {
                faults.push((implied(width.node, 0), Purpose::Grouping));
            }
        }
        let is_asked = self.is_under_width_test(name);
        for (size, purpose) in faults.into_iter().filter(|_| !is_asked) {
            let assumption = Assumption { size, purpose, bond: Bond::Meets };
            self.summary.faults.push(Fault { assumption, evidence: name, is_certain: false });
        }
    }

    /// Whether a kernel, or a helper that it calls, has such a fault.
    fn reaches_fault(&self, kernel: &Summary<'p>, is_wanted: impl Fn(&Fault<'p>) -> bool) -> bool {
        let has_one = |summary: &Summary<'p>| summary.faults.iter().any(&is_wanted);
        has_one(kernel) || kernel.callees.iter().any(|&helper| has_one(&self.lanes.summary(helper)))
    }

    fn extents(&mut self, node: Node<'p>) -> Extents<'p> {
        let node = node.peeled();
        if let Some(parts) = constructor_arguments(node) {
            return self.arguments(parts.into_iter());
        }
        let variable = node.as_name().and_then(Token::variable);
        let axis = |axis| Some(Operand { node, value: *self.places.get(&(variable?, axis))? });
        let axes: Extents<'p> = AXES.into_iter().map_while(axis).collect();
        if axes.is_empty() { vec![self.operand(node)] } else { axes }
    }

    /// Reads the initializer of a `dim3`, and returns whether it is one.
    pub(super) fn initialize_extents(
        &mut self,
        variable: Variable<'p>,
        clause: Clause<'p>,
    ) -> bool {
        let is_made =
            |node: Node<'p>| node.as_call().is_some() && constructor_arguments(node).is_some();
        if !variable.ty().has("dim3") && !clause.root().is_some_and(is_made) {
            return false;
        }
        let extents = match clause.root() {
            Some(node) => self.extents(node),
            None => self.arguments(clause.roots()),
        };
        self.places
            .extend(AXES.into_iter().zip(extents).map(|(axis, it)| ((variable, axis), it.value)));
        true
    }

    /// `__launch_bounds__(warps * 32)` counts threads from warps.
    pub(super) fn attribute(&mut self, clause: Clause<'p>) {
        let bounds = clause.root().and_then(Node::as_call);
        let bounds =
            bounds.filter(|call| call.name().is_some_and(|name| name.is("__launch_bounds__")));
        if let Some(Expr::Binary { operator: "*", left, right }) =
            bounds.and_then(|it| Some(it.argument(0)?.peeled().expr()))
        {
            let sides = [self.operand(left), self.operand(right)];
            let size = sides
                .iter()
                .find_map(|side| side.size(Form::Whole))
                .filter(|size| !size.is_native());
            let is_open = sides.iter().any(|side| !side.value.is_known());
            let (purpose, bond) = if is_open {
                (Purpose::Scale, Bond::Meets)
            } else {
                (Purpose::Companion, Bond::Tiles)
            };
            size.into_iter().for_each(|size| self.assume(size, purpose, bond));
        }
    }
}

/// The `a, b` of `dim3(a, b)` and `{a, b}`.
pub(in crate::lanes) fn constructor_arguments(node: Node<'_>) -> Option<Vec<Node<'_>>> {
    match node.expr() {
        Expr::List => Some(node.children().collect()),
        Expr::Call(call) if call.name()?.is("dim3") => Some(call.arguments().collect()),
        _ => None,
    }
}
