//! Calls of the project's functions and macros, which are read with their arguments' values.

use std::rc::Rc;

use hiplint_mappings::lanes;
use hiplint_syntax::{Call, Expr, Item, ItemKind, Node, Token, Variable, VariableKind, limits};

use super::arithmetic::Operand;
use super::operations::only_prolongs_loop;
use super::{RESULT, Reader, comparisons, place};
use crate::lanes::operations::selects_part;
use crate::lanes::summary::{Bond, Context, Purpose, Summary};
use crate::lanes::support;
use crate::lanes::value::{Form, Shape, Size, Value};
use crate::sides::{self, Side};

impl<'p> Reader<'_, 'p> {
    pub(super) fn call(&mut self, call: Call<'p>) -> Value<'p> {
        if self.launch(call) {
            return Value::default();
        }
        let arguments = self.arguments(call.arguments());
        let receiver = call.receiver().map(|object| self.value(object)).unwrap_or_default();
        let crosses = receiver.crosses || arguments.iter().any(|it| it.value.crosses);
        if let Some(builtin) = self.lanes.builtin_called(call) {
            return self.operation(call, builtin, &arguments);
        }
        let value = match call.name() {
            Some(name) => self.named_call(call, name, &arguments),
            None => Value::default(),
        };
        if crosses {
            // As in `atomicAdd(&totals[warp], sum)`.
            let targets = arguments
                .iter()
                .filter(|it| matches!(it.node.expr(), Expr::Unary { operator: "&", .. }));
            targets.for_each(|target| self.store_crossing(target.node));
        }
        Value { crosses: crosses || value.crosses, ..value }
    }

    pub(super) fn arguments(&mut self, nodes: impl Iterator<Item = Node<'p>>) -> Vec<Operand<'p>> {
        let mut arguments = Vec::new();
        for node in nodes {
            if node.first_token().is("__VA_ARGS__") {
                arguments.extend(self.context.rest.iter().map(|&value| Operand { node, value }));
                // Read by itself, a macro may be given any width.
                let unknown = Operand { node, value: Value::default() };
                arguments.extend([unknown; 4].into_iter().filter(|_| self.context.rest.is_empty()));
            } else {
                arguments.push(self.operand(node));
            }
        }
        arguments
    }

    fn named_call(
        &mut self,
        call: Call<'p>,
        name: Token<'p>,
        arguments: &[Operand<'p>],
    ) -> Value<'p> {
        if let Some(variable) = name.variable() {
            if let Some(&result) = self.places.get(&(variable, RESULT)) {
                return result;
            }
            let crosses = self.places.get(&(variable, "")).is_some_and(|it| it.crosses);
            let is_cast =
                variable.kind() == VariableKind::Alias && arguments.len() == 1 && !crosses;
            return if is_cast {
                arguments[0].value
            } else {
                Value { crosses, ..Value::default() }
            };
        }
        if support::is_pinned_name(name) {
            self.summary.evidence.pinned.get_or_insert(name);
            return Value::default();
        }
        if self.lanes.vendor_width(name).is_some()
            || lanes::is_width_query(qualifier(name), name.text())
        {
            return Shape::Width(Form::Whole, name).into();
        }
        let template = self.template_arguments(call.callee());
        if let Some(value) = self.collective(name, &template) {
            return value;
        }
        match (name.text(), arguments) {
            ("min", [a, b]) => return comparisons::least([a.value, b.value], name),
            ("max", [a, b]) if a.value.follows_width() || b.value.follows_width() => {
                return Shape::OfWidth.into();
            }
            ("max", [a, b]) if a.value.number.is_none() || b.value.number.is_none() => {
                if let Some(Size::Fixed(least)) = a.size(Form::Whole).or(b.size(Form::Whole)) {
                    return Shape::AtLeast(least).into();
                }
            }
            ("dim3", [width]) => return width.value,
            ("thread_rank", []) => return Shape::Thread { in_grid: false }.into(),
            (_, [answer, attribute, ..])
                if lanes::WIDTH_ATTRIBUTES.contains(&attribute.node.text()) =>
            {
                if let Expr::Unary { operand, .. } = answer.node.peeled().expr() {
                    let width = Shape::Width(Form::Whole, attribute.node.first_token());
                    self.places.extend(place(operand).map(|place| (place, width.into())));
                }
                return Value::default();
            }
            _ => {}
        }
        let leads_to_lanes = self.lanes.may_lead_to_lanes(name);
        let has_known_input = arguments.iter().chain(&template).any(|it| it.value.is_known());
        let may_declare = call.node().parent().is_none() && !name.is_member();
        if !(leads_to_lanes || has_known_input || arguments.is_empty() || may_declare) {
            return Value::default();
        }
        let mut results = Vec::new();
        for callee in self.lanes.callees(name) {
            let is_short = callee.value().is_some_and(|body| body.len() <= limits::HELPER_TOKENS);
            if callee.kind() == ItemKind::Alias && !leads_to_lanes {
                results
                    .extend(arguments.first().filter(|_| arguments.len() == 1).map(|it| it.value));
            } else if callee != self.item
                && (is_short || (leads_to_lanes && !self.is_foreign_host(callee)))
            {
                let context = self.context_for(callee, &template, arguments);
                let evidence = self.summary.evidence;
                let summary = self.enter(name, callee, context);
                self.narrow_wrapper(call, name, callee, evidence.wave);
                self.take_outputs(callee, &summary, arguments);
                let crosses = summary.evidence.mixes_wave() || summary.result.crosses;
                results.push(Value { crosses, ..summary.result });
            } else {
                self.take_outputs(callee, &Summary::default(), arguments);
                results.push(Value::default());
            }
        }
        results.into_iter().reduce(|a, b| a.or(b, name)).unwrap_or_default()
    }

    /// Host code has no lanes to lend its caller, and its own launches are checked where they stand.
    fn is_foreign_host(&self, callee: Item<'p>) -> bool {
        let file = self.lanes.file;
        callee.kind() == ItemKind::Function
            && file.of(callee) != file
            && sides::side(file, callee) == Side::Host
    }

    /// How far a wrapped vote reaches hangs on what the caller does with it.
    fn narrow_wrapper(
        &mut self,
        call: Call<'p>,
        name: Token<'p>,
        callee: Item<'p>,
        wave: Option<Token<'p>>,
    ) {
        if wave.is_none() && self.summary.evidence.wave.is_some() {
            let wrapped = self.lanes.returned_operation(callee);
            let is_narrower = wrapped.is_some_and(|it| match it.kind {
                lanes::Kind::Ballot => selects_part(name),
                _ => it.is_any() && only_prolongs_loop(call),
            });
            if is_narrower {
                self.summary.evidence.wave = None;
                self.summary.evidence.pinned.get_or_insert(name);
            }
        }
    }

    pub(super) fn template_arguments(&mut self, callee: Option<Node<'p>>) -> Vec<Operand<'p>> {
        let name = callee.map(Node::unparenthesized).filter(|callee| callee.as_name().is_some());
        self.arguments(name.into_iter().flat_map(Node::children))
    }

    pub(super) fn context_for(
        &self,
        callee: Item<'p>,
        template: &[Operand<'p>],
        arguments: &[Operand<'p>],
    ) -> Context<'p> {
        let passed = |operand: &Operand<'p>| match operand.value.shape {
            // Its bound means nothing in another function.
            Shape::Counter(_) => Value::default(),
            _ => Value { crosses: false, ..operand.value },
        };
        let mut context = Context { rows_of: self.context.rows_of, ..Context::default() };
        let mut named = 0;
        for parameter in parameters(callee) {
            let argument = match parameter.kind() {
                VariableKind::TemplateParameter(at) => template.get(at),
                VariableKind::Parameter(at) => {
                    named = at + 1;
                    arguments.get(at)
                }
                _ => None,
            };
            let value = argument
                .map(passed)
                .filter(|it| it.is_known() || parameter.initializer().is_some());
            context.parameters.extend(value.map(|value| (parameter, value)));
        }
        if callee.kind() == ItemKind::Macro {
            context.rest.extend(arguments.iter().skip(named).map(passed));
        }
        context
    }

    /// Reads what `name` stands for, and takes over what bears on this function.
    pub(super) fn enter(
        &mut self,
        name: Token<'p>,
        callee: Item<'p>,
        context: Context<'p>,
    ) -> Rc<Summary<'p>> {
        let is_bound = context != Context::default();
        let inner = self.lanes.summary_in(callee, context);
        let is_asked = self.is_under_width_test(name);
        if is_bound && !is_asked {
            self.summary.faults.extend(&inner.faults);
        }
        self.summary.evidence.inherit(inner.evidence, name);
        let works_across = inner.evidence.operation().is_some();
        if inner.evidence.mixes_wave() {
            self.meet_guards(name);
        }
        if (!inner.evidence.is_empty() || !inner.assumptions.is_empty())
            && !self.summary.callees.contains(&callee)
        {
            self.summary.callees.push(callee);
        }
        let (needs, inner_needs) = (&mut self.summary.needs, &inner.needs);
        needs.full_waves = needs.full_waves.or(inner_needs.full_waves.map(|_| name));
        needs.numbers_waves |= inner_needs.numbers_waves;
        needs.strides_over_grid |= inner_needs.strides_over_grid;

        // A helper that picks its own leaders keeps its groups to itself.
        let is_in_line = callee.kind() == ItemKind::Macro
            || (!works_across && callee.statements().nth(limits::INLINE_STATEMENTS).is_none());
        let has_leaders = inner
            .assumptions
            .iter()
            .any(|it| it.purpose == Purpose::Lane && it.bond == Bond::Meets);
        for &assumption in inner.assumptions.iter().filter(|_| !is_asked) {
            let is_given = assumption.size.site.clause().item() == self.item;
            let is_reach = assumption.purpose.is_reach() || assumption.purpose == Purpose::LastLane;
            if is_in_line || is_given || (is_reach && !has_leaders) {
                self.keep(assumption);
            }
        }
        inner
    }

    /// What a callee leaves in the variables that it is lent, or that it declares.
    fn take_outputs(&mut self, callee: Item<'p>, inner: &Summary<'p>, arguments: &[Operand<'p>]) {
        let is_macro = callee.kind() == ItemKind::Macro;
        for parameter in parameters(callee) {
            let VariableKind::Parameter(at) = parameter.kind() else { continue };
            let Some(argument) = arguments.get(at) else { continue };
            let is_lent = if is_macro {
                parameter.is_reassigned()
            } else {
                parameter.name().follows("&") && !parameter.ty().has("const")
            };
            if is_lent && (parameter.is_reassigned() || argument.value.number.is_some()) {
                let output = inner.outputs.iter().find(|(position, _)| *position == at);
                let value = output.map(|&(_, value)| value).unwrap_or_default();
                self.places.extend(place(argument.node).map(|place| (place, value)));
            }
            // A helper may reduce in place.
            let is_indirect = is_lent || parameter.is_array() || parameter.name().follows("*");
            if is_indirect && inner.evidence.mixes_wave() && !parameter.ty().has("const") {
                self.store_crossing(argument.node);
            }
        }
        for &(variable, value) in &inner.declared {
            let own = variable.name().text();
            let given = parameters(callee).find_map(|parameter| match parameter.kind() {
                VariableKind::Parameter(at) if parameter.name().is(own) => arguments.get(at),
                _ => None,
            });
            let is_shared = !matches!(value.shape, Shape::Counter(_));
            self.from_macros
                .extend(is_shared.then(|| (given.map_or(own, |it| it.node.text()), value)));
        }
    }
}

fn parameters(callee: Item<'_>) -> impl Iterator<Item = Variable<'_>> {
    callee
        .variables()
        .take_while(|it| !matches!(it.kind(), VariableKind::Local | VariableKind::Alias))
}

fn qualifier(name: Token<'_>) -> &str {
    name.qualifier().map_or("", Token::text)
}
