//! The vendors' cross-lane operations, and the masks that reach them through the project's wrappers.

use std::rc::Rc;

use hiplint_mappings::lanes::{self, Kind};
use hiplint_syntax::{Call, Expr, Item, ItemKind, Node, Role, Token, VariableKind, limits};

use super::Lanes;
use crate::expansion;

#[derive(Debug, Clone, Copy)]
pub struct Operation<'p> {
    pub kind: Kind,
    /// The function's call: of the vendor's name or of a wrapper's.
    pub call: Call<'p>,
    pub name: Token<'p>,
    /// The vendor's name, which may stand in a wrapper.
    pub builtin: &'static str,
    /// `Absent` too where it does not reach the vendor's function on AMD.
    pub mask: Argument<'p>,
    /// The call's value is the operation's.
    pub is_result: bool,
}

impl Operation<'_> {
    pub(super) fn is_any(self) -> bool {
        is_any(self.builtin)
    }
}

pub(super) fn is_any(builtin: &str) -> bool {
    builtin.starts_with("__any")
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

impl<'p> Lanes<'p> {
    /// The vendor's operation that a call is on AMD: directly, or by `#define ALIAS __shfl`.
    pub(super) fn builtin_called(&self, call: Call<'p>) -> Option<lanes::Operation> {
        let Some(name) = call.name() else { return self.pasted_builtin(call.callee()?) };
        if !self.may_lead_to_lanes(name) {
            return None;
        }
        if name.is_member() {
            return is_coalesced_ballot(call, name).then(|| lanes::operation("__ballot"))?;
        }
        let callees = self.callees(name);
        if let Some(space) = name.qualifier().filter(|_| callees.is_empty())
            && let Some(operation) = lanes::library_operation(space.text(), name.text())
        {
            return Some(operation);
        }
        let mut aliases = callees
            .iter()
            .filter(|item| item.kind() == ItemKind::Macro && item.parameter_list().is_none());
        let builtin = aliases.find_map(|item| item.value()?.single()).unwrap_or(name);
        let operation = lanes::operation(builtin.text())?;
        // An overload that calls the vendor's function only adds a type.
        let is_shim = |item: &Item<'p>| {
            let calls_namesake = item.value().is_some_and(|body| body.has(name.text()));
            builtin == name
                && Some(*item) != name.item()
                && (item.kind() == ItemKind::Macro || (!calls_namesake && self.is_general(*item)))
        };
        (!callees.iter().any(is_shim)).then_some(operation)
    }

    /// The operation that `##` makes of a callee. The shuffles that one macro makes take alike arguments.
    fn pasted_builtin(&self, callee: Node<'p>) -> Option<lanes::Operation> {
        let first = callee.first_token();
        let is_start =
            first.precedes("##") && lanes::names().any(|name| name.starts_with(first.text()));
        let made =
            is_start.then(|| expansion::names_pasted_by(self.file, callee.clause().item()))?;
        let own = made.filter(|name| name.pieces().next() == Some(first));
        own.filter_map(|name| lanes::operation(name.text())).min_by_key(|operation| operation.name)
    }

    /// Whether a function with a vendor's name stands in for it, and is no overload for one type.
    fn is_general(&self, function: Item<'p>) -> bool {
        let is_for_amd = !self.file.presence(function).on_nvidia();
        is_for_amd
            || function.template_parameter_list().is_some()
            || !function.name().is_some_and(|n| n.text().starts_with("__"))
    }

    /// An item's own operations, and those of the wrappers whose mask or result it deals with.
    pub fn operations(&self, item: Item<'p>) -> Rc<[Operation<'p>]> {
        self.operations.get(&item, || {
            let words = item.value().into_iter().flat_map(|body| body.iter());
            let names = words.filter(|&word| {
                word.is_identifier() && (self.may_lead_to_lanes(word) || word.precedes("##"))
            });
            let mut operations = Vec::new();
            for name in names.filter(|&name| self.file.presence(name).on_amd()) {
                let pasted = || {
                    name.node()?
                        .parent()?
                        .as_call()
                        .filter(|it| it.name().is_none() && it.node().first_token() == name)
                };
                let Some(call) = name.call().or_else(pasted).filter(|_| name.variable().is_none())
                else {
                    continue;
                };
                if let Some(lanes::Operation { name: builtin, kind, mask, .. }) =
                    self.builtin_called(call)
                {
                    let mask = Argument::of(call, mask);
                    operations.push(Operation { kind, call, name, builtin, mask, is_result: true });
                    continue;
                }
                for callee in self.callees(name).into_iter().filter(|&callee| callee != item) {
                    let all = self.operations(callee);
                    let forwarded = all.iter().filter_map(|&inner| {
                        let is_result = self.is_returned(inner, callee);
                        let is_open =
                            inner.mask.is_open(callee) || (is_result && gives_bits(inner));
                        let mask = inner.mask.bound(callee, call);
                        is_open.then_some(Operation { call, name, mask, is_result, ..inner })
                    });
                    operations.extend(forwarded.take(limits::FORWARDED_OPERATIONS));
                }
            }
            operations.into()
        })
    }

    /// The operation whose value a wrapper gives as its own.
    pub(super) fn returned_operation(&self, wrapper: Item<'p>) -> Option<Operation<'p>> {
        self.operations(wrapper).iter().copied().find(|&it| self.is_returned(it, wrapper))
    }

    /// Whether `item` gives the operation's value, whole, as its own.
    fn is_returned(&self, operation: Operation<'p>, item: Item<'p>) -> bool {
        let returns =
            |node: Node<'p>| node.parent().is_none() && node.clause().role() == Role::Result;
        let through_variable = |node: Node<'p>| {
            let variable = node.clause().variable().filter(|v| v.only_value() == Some(node))?;
            Some(
                variable.uses().filter_map(Token::node).any(returns)
                    && self.type_bits(variable.ty()) != Some(32),
            )
        };
        let value = outside_parentheses(operation.call.node());
        operation.is_result
            && (returns(value) || through_variable(value) == Some(true))
            && (operation.is_any() || self.result_bits(item) != Some(32))
    }
}

fn gives_bits(operation: Operation<'_>) -> bool {
    matches!(operation.kind, Kind::Ballot | Kind::LaneMask) || operation.is_any()
}

/// Whether it is the ballot of a group that `coalesced_threads` made, which spans the wave.
fn is_coalesced_ballot<'p>(call: Call<'p>, name: Token<'p>) -> bool {
    call.receiver().filter(|_| name.is("ballot")).is_some_and(|group| {
        let variable = group.as_name().and_then(Token::variable);
        let made_by =
            variable.and_then(|it| it.initializer()).map_or(group.tokens(), |it| it.tokens());
        made_by.has("coalesced_threads")
            || variable.is_some_and(|it| it.ty().has("coalesced_group"))
    })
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
