//! Cross-lane operations, seen through the project's wrappers of them.

use std::rc::Rc;

use hiplint_mappings::lanes::{self, Kind};
use hiplint_project::Builds;
use hiplint_syntax::{
    Call, Expr, Item, ItemKind, Located, Node, Role, SourceFile, StatementKind, Token, VariableKind,
};

use super::Warps;
use crate::{constants, symbols};

/// A name with more definitions than this is too common to tell which one is called.
const MAX_OVERLOADS: usize = 16;
const MAX_METHODS: usize = 4;

#[derive(Debug, Clone, Copy)]
pub struct Operation<'p> {
    pub kind: Kind,
    /// What the function calls: the vendor's name or a wrapper's.
    pub name: Token<'p>,
    /// The vendor's name, which may stand in a wrapper.
    pub builtin: Token<'p>,
    /// `Absent` too where it does not reach the vendor's function on AMD.
    pub mask: Argument<'p>,
    pub operand: Argument<'p>,
    pub width: Argument<'p>,
    /// The call's value is the operation's.
    pub is_result: bool,
}

impl Operation<'_> {
    pub(super) fn is_any(self) -> bool {
        self.builtin.text().starts_with("__any")
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Argument<'p> {
    Absent,
    /// It may stand in a wrapper.
    Given(Node<'p>),
    /// It is among a macro's `__VA_ARGS__`, at this position of the macro's own arguments.
    Variadic(usize),
}

impl<'p> Argument<'p> {
    pub fn node(self) -> Option<Node<'p>> {
        if let Self::Given(node) = self { Some(node) } else { None }
    }

    /// Whether the callers of `item` decide it.
    pub(super) fn is_open(self, item: Item<'p>) -> bool {
        matches!(self, Self::Variadic(_)) || self.parameter(item).is_some()
    }

    fn parameter(self, item: Item<'p>) -> Option<hiplint_syntax::Variable<'p>> {
        let variable = self.node()?.peeled().as_name()?.variable()?;
        let is_parameter = matches!(
            variable.kind(),
            VariableKind::Parameter(_) | VariableKind::TemplateParameter(_)
        );
        (is_parameter && variable.item() == item).then_some(variable)
    }

    fn of(call: Call<'p>, position: Option<usize>) -> Self {
        let Some(position) = position else { return Self::Absent };
        let rest = call
            .arguments()
            .take(position + 1)
            .position(|node| node.first_token().is("__VA_ARGS__"));
        match rest {
            Some(start) => {
                let named = call
                    .node()
                    .clause()
                    .item()
                    .variables()
                    .filter(|v| v.kind() != VariableKind::Local);
                Self::Variadic(named.count() + position - start)
            }
            None => call.argument(position).map_or(Self::Absent, Self::Given),
        }
    }

    /// The argument of `callee`'s operation, as this call of `callee` gives it.
    fn bound(self, callee: Item<'p>, call: Call<'p>) -> Self {
        if let Self::Variadic(position) = self {
            return Self::of(call, Some(position));
        }
        let Some(parameter) = self.parameter(callee) else { return self };
        let given = match parameter.kind() {
            VariableKind::Parameter(position) => Self::of(call, Some(position)),
            VariableKind::TemplateParameter(position) => {
                let name = call.callee().filter(|callee| callee.as_name().is_some());
                name.and_then(|name| name.children().nth(position))
                    .map_or(Self::Absent, Self::Given)
            }
            _ => Self::Absent,
        };
        let default = || parameter.initializer()?.root();
        if given == Self::Absent { default().map_or(self, Self::Given) } else { given }
    }
}

/// How far an operation reaches on a GPU with 64 lanes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Extent {
    /// It is told to stay within 32 lanes or fewer.
    Pinned,
    /// It takes the hardware's width, but its distances decide which lanes meet.
    Unpinned,
    /// All 64 lanes meet.
    Wave,
}

/// The file that a name stands in, the name, and whether it is a member's.
pub(super) type CalleeKey<'p> = (*const SourceFile, &'p str, bool);

impl<'p> Warps<'p> {
    /// The functions, macros and type aliases that a name may refer to on AMD.
    pub fn callees(&self, name: Token<'p>) -> Rc<[Item<'p>]> {
        self.callees.get((name.source(), name.text(), name.is_member()), || {
            let mut definitions = symbols::resolve(self.file, name);
            definitions.retain(|definition| {
                let has_code = matches!(
                    definition.item.kind(),
                    ItemKind::Function | ItemKind::Macro | ItemKind::Alias
                );
                has_code
                    && definition.presence.on_amd()
                    && !self.file.of(definition.item).is_support_header()
            });
            let limit = if name.is_member() { MAX_METHODS } else { MAX_OVERLOADS };
            let is_clear = definitions.len() <= limit;
            definitions.iter().filter(|_| is_clear).map(|definition| definition.item).collect()
        })
    }

    /// The vendor's operation that a name calls on AMD, directly or by `#define ALIAS __shfl`.
    pub(super) fn builtin_operation(&self, name: Token<'p>) -> Option<Operation<'p>> {
        let callees = self.callees(name);
        let alias = callees
            .iter()
            .filter(|item| item.kind() == ItemKind::Macro && item.parameter_list().is_none());
        let builtin = alias.filter_map(|item| item.value()?.single()).next().unwrap_or(name);
        let shape = lanes::operation(builtin.text())?;
        // An overload that calls the vendor's function only adds a type.
        let replaces = |item: &Item<'p>| {
            let calls_namesake = item.value().is_some_and(|body| body.has(name.text()));
            builtin == name
                && (item.kind() == ItemKind::Macro || !calls_namesake)
                && Some(*item) != name.item()
        };
        let is_shim = |item: &Item<'p>| {
            replaces(item) && (item.kind() == ItemKind::Macro || self.is_general(*item))
        };
        if name.is_member() || callees.iter().any(is_shim) {
            return None;
        }
        let call = name.call()?;
        let [mask, operand, width] =
            [shape.mask, shape.operand, shape.width].map(|at| Argument::of(call, at));
        Some(Operation { kind: shape.kind, name, builtin, mask, operand, width, is_result: true })
    }

    /// Whether a function with a vendor's name stands in for it, and is no overload for one type.
    fn is_general(&self, function: Item<'p>) -> bool {
        let is_for_amd = !self.file.presence(function).on_nvidia();
        is_for_amd
            || function.template_parameter_list().is_some()
            || !function.name().is_some_and(|n| n.text().starts_with("__"))
    }

    /// A library's class template such as `cub::WarpReduce<int>`, or a coalesced group's ballot.
    pub(super) fn library_operation(&self, name: Token<'p>) -> Option<Operation<'p>> {
        let plain = |kind, width, is_result| {
            let (mask, operand) = (Argument::Absent, Argument::Absent);
            Operation { kind, name, builtin: name, mask, operand, width, is_result }
        };
        if name.is("ballot") && name.is_member() {
            let group = name.call()?.receiver()?;
            let variable = group.as_name().and_then(Token::variable);
            let made_by = variable
                .and_then(|v| v.initializer())
                .map_or(group.tokens(), |clause| clause.tokens());
            let is_coalesced = made_by.has("coalesced_threads")
                || variable.is_some_and(|v| v.ty().has("coalesced_group"));
            return is_coalesced.then(|| plain(Kind::Ballot, Argument::Absent, true));
        }
        let position = lanes::collective_width_argument(name.text())?;
        let is_cubs = name.qualifier().is_some_and(|space| space.text().ends_with("cub"));
        let arguments = name
            .template_arguments()
            .filter(|_| is_cubs || symbols::resolve(self.file, name).is_empty())?;
        let width = match arguments.arguments().get(position) {
            Some(tokens) => {
                let node = tokens.first()?.node()?;
                let within =
                    node.ancestors().take_while(|outer| tokens.span().covers(outer.span()));
                Argument::Given(within.last().unwrap_or(node))
            }
            None => Argument::Absent,
        };
        Some(plain(Kind::Collective, width, false))
    }

    /// An operation of `callee`, as the call at `name` performs it.
    pub(super) fn forwarded(
        &self,
        inner: Operation<'p>,
        callee: Item<'p>,
        name: Token<'p>,
    ) -> Option<Operation<'p>> {
        let call = name.call()?;
        let [mask, operand, width] =
            [inner.mask, inner.operand, inner.width].map(|a| a.bound(callee, call));
        Some(Operation {
            name,
            mask,
            operand,
            width,
            is_result: self.is_returned(inner, callee),
            ..inner
        })
    }

    /// Whether `item` gives the operation's value, whole, as its own.
    pub(super) fn is_returned(&self, operation: Operation<'p>, item: Item<'p>) -> bool {
        let returns =
            |node: Node<'p>| node.parent().is_none() && node.clause().role() == Role::Result;
        let through_variable = |node: Node<'p>| {
            let variable = node.clause().variable().filter(|v| v.only_value() == Some(node))?;
            Some(
                variable.uses().filter_map(Token::node).any(returns)
                    && self.type_bits(variable.ty()) != Some(32),
            )
        };
        let value = operation.name.call().map(|call| outside_parentheses(call.node()));
        operation.is_result
            && value.is_some_and(|node| returns(node) || through_variable(node) == Some(true))
            && (operation.kind == Kind::LaneId
                || operation.is_any()
                || self.type_bits(item.specifiers()) != Some(32))
    }

    /// `None` for one that brings no lanes together by itself.
    pub fn extent(&self, operation: &Operation<'p>) -> Option<Extent> {
        match operation.kind {
            Kind::LaneMask | Kind::LaneId => return None,
            // The bits of a chosen mask stand for the hardware's lanes.
            Kind::Barrier => {
                return operation
                    .mask
                    .node()
                    .filter(|&mask| self.is_chosen(mask))
                    .map(|_| Extent::Wave);
            }
            _ => {}
        }
        let is_pinned = match operation.width {
            Argument::Absent => operation.kind == Kind::Ballot && selects_part(operation.name),
            Argument::Variadic(_) => false,
            Argument::Given(width) => !self.is_whole_wave(width),
        };
        Some(match operation.kind {
            _ if is_pinned => Extent::Pinned,
            Kind::ShuffleBy => Extent::Unpinned,
            _ if only_prolongs_loop(operation) => Extent::Unpinned,
            _ => Extent::Wave,
        })
    }

    fn is_chosen(&self, mask: Node<'p>) -> bool {
        let variable = mask.peeled().as_name().and_then(Token::variable);
        let value = variable.and_then(|variable| variable.initializer()?.root());
        value.unwrap_or(mask).tokens().has("<<")
    }

    /// Whether a width argument may be the hardware's, or 64.
    fn is_whole_wave(&self, width: Node<'p>) -> bool {
        let mut node = width.peeled();
        for _ in 0..4 {
            let Some(variable) = node.as_name().and_then(Token::variable) else { break };
            if variable.is_reassigned() {
                return true;
            }
            let Some(value) = variable.initializer().and_then(|clause| clause.root()) else {
                break;
            };
            node = value.peeled();
        }
        let wide = Builds::all(self.file.settings()).with_lanes(64).iter().next();
        match wide.and_then(|build| constants::constant(self.file, node, build)) {
            Some(lanes) => lanes == 64,
            None => node.tokens().iter().any(|token| self.follows_wave(token)),
        }
    }
}

fn outside_parentheses(node: Node<'_>) -> Node<'_> {
    let outer = node.ancestors().take_while(|outer| matches!(outer.expr(), Expr::Parentheses(_)));
    outer.last().unwrap_or(node)
}

/// Whether a ballot is shifted by a variable at once, which picks the caller's part of the wave.
pub(super) fn selects_part(name: Token<'_>) -> bool {
    let Some(mut node) = name.call().map(Call::node) else { return false };
    if let Some(variable) = node.clause().variable().filter(|v| v.only_value() == Some(node)) {
        let mut uses = variable.uses().filter_map(Token::node).peekable();
        return uses.peek().is_some() && uses.all(is_shifted_to_part);
    }
    while let Some(outer) =
        node.wrapped().parent().filter(|o| matches!(o.expr(), Expr::Binary { operator: "&", .. }))
    {
        node = outer;
    }
    is_shifted_to_part(node)
}

/// `mask >> base`, but not `(mask >> lane) & 1`, which tests one lane.
pub(super) fn is_shifted_to_part(mask: Node<'_>) -> bool {
    let Some(shift) = outside_parentheses(mask).parent() else { return false };
    let is_one = |node: Node<'_>| node.as_integer().is_some_and(|integer| integer.value == 1);
    let tests_one_bit = shift.wrapped().parent().is_some_and(|outer| {
        matches!(outer.expr(), Expr::Binary { operator: "&", left, right } if is_one(left) || is_one(right))
    });
    matches!(shift.expr(), Expr::Binary { operator: ">>", left, .. } if left.span().covers(mask.span()))
        && !tests_one_bit
}

/// `while (__any(i < end))`: the body already copes with lanes that are done, so more of them
/// change nothing.
fn only_prolongs_loop(operation: &Operation<'_>) -> bool {
    let is_loop_test = |call: Call<'_>| {
        let clause = call.node().clause();
        let kind = clause.statement().map(|statement| statement.kind());
        call.node().wrapped().parent().is_none()
            && clause.role() == Role::Condition
            && matches!(kind, Some(StatementKind::For | StatementKind::While))
    };
    operation.is_any() && operation.name.call().is_some_and(is_loop_test)
}
