//! Lane masks that have, or are kept in, too few bits.

use std::rc::Rc;

use hiplint_mappings::lanes::{self, Kind};
use hiplint_syntax::{
    Expr, Item, ItemKind, Node, Role, Token, Tokens, Variable, VariableKind, limits,
};
use rustc_hash::FxHashSet;

use super::operations::is_shifted_to_part;
use super::{Lanes, Operation, Shape};
use crate::types;

#[derive(Debug, Clone, Copy)]
pub struct MaskFault<'p> {
    pub kind: MaskFaultKind<'p>,
    /// Where to fix it, which for a constant is its definition.
    pub at: Tokens<'p>,
    /// The call that takes or gives the mask, or else what makes the lanes the hardware's.
    pub operation: Token<'p>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum MaskFaultKind<'p> {
    /// An intrinsic is given a value of 32 bits. `is_widened` if only its type has 64.
    Argument { argument: Node<'p>, constant: Option<Item<'p>>, is_widened: bool },
    /// A variable or a parameter of 32 bits is given to an intrinsic.
    Passed(Variable<'p>),
    /// A result is kept in a variable of 32 bits.
    Kept(Variable<'p>),
    /// A result is written to memory, or returned, in 32 bits.
    Escaped,
    /// A result is cast to this type of 32 bits.
    Cast,
    /// A result goes to `__popc` or another function on 32 bits.
    BitFunction,
    /// A value of 32 bits is shifted by a lane, to meet a result.
    Shifted,
    /// A result is compared with 32 ones.
    Compared,
}

impl<'p> Lanes<'p> {
    pub fn mask_faults(&self, item: Item<'p>) -> Rc<[MaskFault<'p>]> {
        self.mask_faults.get(&item, || {
            let mut search =
                Search { lanes: self, faults: Vec::new(), followed: FxHashSet::default() };
            for operation in self.operations(item).iter() {
                search.argument(operation, item);
                let result = operation.call.node();
                match operation.kind {
                    Kind::Ballot | Kind::LaneMask if operation.is_result => {
                        search.result(result, operation.name)
                    }
                    Kind::ShuffleFrom => _ = search.partner(result.wrapped(), operation.name),
                    _ => {}
                }
            }
            if let Some(native) = self.summary(item).evidence.native {
                search.shifts_by_native_lane(item, native);
            }
            search.faults.into()
        })
    }
}

struct Search<'w, 'p> {
    lanes: &'w Lanes<'p>,
    faults: Vec<MaskFault<'p>>,
    followed: FxHashSet<Variable<'p>>,
}

fn declaration(variable: Variable<'_>) -> Tokens<'_> {
    variable.ty().first().unwrap_or(variable.name()).through(variable.name())
}

impl<'p> Search<'_, 'p> {
    fn note(&mut self, kind: MaskFaultKind<'p>, at: Tokens<'p>, operation: Token<'p>) {
        self.faults.push(MaskFault { kind, at, operation });
    }

    fn argument(&mut self, operation: &Operation<'p>, item: Item<'p>) {
        let lanes = self.lanes;
        let Some(argument) = operation.mask.node().filter(|mask| mask.clause().item() == item)
        else {
            return;
        };
        let conversion = self.parameter_bits(operation, argument);
        let is_narrow = conversion.is_none() && lanes.value_bits(argument) == Some(32);
        // A wrapper's own parameter of 32 bits is the fault, and its callers are not.
        if conversion == Some(32) || !(is_narrow || lanes.is_low_half(argument)) {
            return;
        }
        let name = argument.unparenthesized().as_name();
        match name.and_then(Token::variable) {
            Some(variable) if is_narrow && !variable.ty().has("auto") => {
                self.note(MaskFaultKind::Passed(variable), declaration(variable), operation.name);
            }
            variable => {
                let argument = variable.and_then(|v| v.initializer()?.root()).unwrap_or(argument);
                let constant = name
                    .filter(|_| variable.is_none())
                    .and_then(|name| lanes.only_definition(name));
                let at = constant.and_then(Item::value).unwrap_or(argument.tokens());
                self.note(
                    MaskFaultKind::Argument { argument, constant, is_widened: !is_narrow },
                    at,
                    operation.name,
                );
            }
        }
    }

    /// The size that a wrapper's parameter gives the mask on its way.
    fn parameter_bits(&self, operation: &Operation<'p>, argument: Node<'p>) -> Option<u32> {
        let (_, position) =
            argument.as_argument().filter(|_| !operation.name.is(operation.builtin))?;
        let callees = self.lanes.callees(operation.name);
        let mut through_macros =
            callees.iter().filter(|callee| callee.kind() == ItemKind::Macro).map(|&callee| {
                let inner = self.lanes.operations(callee);
                let forwards = inner.iter().find(|op| op.builtin == operation.builtin)?;
                let mask = forwards.mask.node()?;
                let is_cast = matches!(mask.unparenthesized().expr(), Expr::Cast { .. });
                if is_cast {
                    self.lanes.value_bits(mask)
                } else {
                    self.wrapper_bits(forwards.name, mask.as_argument()?.1)
                }
            });
        self.wrapper_bits(operation.name, position).or_else(|| through_macros.next()?)
    }

    fn wrapper_bits(&self, name: Token<'p>, position: usize) -> Option<u32> {
        let callees = self.lanes.callees(name);
        callees.iter().find_map(|callee| self.lanes.type_bits(callee.parameter(position)?.ty()))
    }

    /// Follows a value of 64 bits to where it loses half of them.
    fn result(&mut self, mut value: Node<'p>, operation: Token<'p>) {
        let is_narrow = |ty| self.lanes.type_bits(ty) == Some(32);
        while let Some(outer) = value.parent() {
            let cast = types::cast(self.lanes.file, outer).map(|(ty, _)| ty);
            match outer.expr() {
                _ if let Some(ty) = cast => {
                    if is_narrow(ty) {
                        return self.note(MaskFaultKind::Cast, ty, operation);
                    }
                }
                Expr::Parentheses(_) | Expr::Unary { operator: "~", .. } => {}
                Expr::Binary { operator: "&", left, right } => {
                    let other = if left == value { right } else { left };
                    let is_explicit_half = other.peeled().as_integer().is_some();
                    if !self.partner(value, operation) && is_explicit_half {
                        return;
                    }
                }
                Expr::Binary { operator: "|" | "^", .. } => {}
                Expr::Binary { operator: "<<", left, .. } if left == value => {}
                Expr::Binary { operator: "==" | "!=", left, right } => {
                    let other = if left == value { right } else { left };
                    let is_kept =
                        |name: Token<'p>| name.variable().is_some_and(|v| is_narrow(v.ty()));
                    if self.lanes.is_low_half(other) && !value.as_name().is_some_and(is_kept) {
                        self.note(MaskFaultKind::Compared, other.tokens(), operation);
                    }
                    return;
                }
                Expr::Conditional { condition, .. } if condition != value => {}
                Expr::Assign { target, value: assigned, .. } if assigned == value => {
                    return self.assigned(target, operation);
                }
                Expr::Call(call) => {
                    let name =
                        call.name().filter(|name| lanes::wide_bit_function(name.text()).is_some());
                    if let Some(name) = name.filter(|&name| self.lanes.callees(name).is_empty()) {
                        self.note(MaskFaultKind::BitFunction, name.through(name), operation);
                    } else if self.is_narrowed_by_callee(value) {
                        self.note(MaskFaultKind::Escaped, value.tokens(), operation);
                    }
                    return;
                }
                _ => return,
            }
            value = outer;
        }
        let clause = value.clause();
        match (clause.role(), clause.variable()) {
            (Role::Initializer, Some(variable)) => self.kept(variable, operation),
            (Role::Result, _)
                if self.lanes.result_bits(clause.item()) == Some(32) && !is_in_lambda(value) =>
            {
                self.note(MaskFaultKind::Escaped, value.tokens(), operation);
            }
            _ => {}
        }
    }

    /// Whether it goes to a parameter of 32 bits, other than a wrapper's mask, which is judged there.
    fn is_narrowed_by_callee(&self, value: Node<'p>) -> bool {
        let Some((call, position)) = value.as_argument() else { return false };
        let callees = call.name().map(|name| self.lanes.callees(name)).unwrap_or_default();
        let narrows = |callee: &Item<'p>| {
            let parameter = callee.parameter(position);
            parameter.is_some_and(|parameter| self.lanes.type_bits(parameter.ty()) == Some(32))
                && self.lanes.operations(*callee).is_empty()
        };
        let is_kept = value
            .as_name()
            .and_then(Token::variable)
            .is_some_and(|v| self.lanes.type_bits(v.ty()) == Some(32));
        !is_kept && !callees.is_empty() && callees.iter().all(narrows)
    }

    /// `1u << lane` for a lane of the hardware's, whatever becomes of the result.
    fn shifts_by_native_lane(&mut self, item: Item<'p>, native: Token<'p>) {
        let lanes = self.lanes;
        let is_native = |lane| matches!(lanes.value(lane).shape, Shape::Lane(size) if size.lanes_when_wide() == 64);
        let operators = item
            .tokens()
            .iter()
            .filter(|t| t.is("<<") && t.previous().is_some_and(|one| one.text().starts_with('1')));
        for shift in operators.filter(|&t| lanes.file.presence(t).on_amd()).filter_map(Token::node)
        {
            if let Expr::Binary { left, right, .. } = shift.expr()
                && lanes.value_bits(left) == Some(32)
                && is_native(right)
                && !self.faults.iter().any(|fault| fault.at.span() == shift.span())
            {
                self.note(MaskFaultKind::Shifted, shift.tokens(), native);
                let variable =
                    shift.clause().variable().filter(|v| lanes.type_bits(v.ty()) == Some(32));
                variable
                    .into_iter()
                    .for_each(|v| self.note(MaskFaultKind::Kept(v), declaration(v), native));
            }
        }
    }

    fn assigned(&mut self, target: Node<'p>, operation: Token<'p>) {
        match target.as_name().and_then(Token::variable) {
            Some(variable) if variable.kind() == VariableKind::Local => {
                self.kept(variable, operation)
            }
            _ if self.lanes.value_bits(target) == Some(32) => {
                self.note(MaskFaultKind::Escaped, target.tokens(), operation);
            }
            _ => {}
        }
    }

    fn kept(&mut self, variable: Variable<'p>, operation: Token<'p>) {
        if self.followed.len() >= limits::MASK_VARIABLES || !self.followed.insert(variable) {
            return;
        }
        let is_narrow = self.lanes.type_bits(variable.ty()) == Some(32);
        if is_narrow {
            self.note(MaskFaultKind::Kept(variable), declaration(variable), operation);
        } else if variable.ty().has("bool") {
            return;
        }
        for used in variable
            .uses()
            .filter_map(Token::node)
            .filter(|&used| is_narrow || !is_shifted_to_part(used))
        {
            self.result(used, operation);
        }
    }

    /// Looks for `1u << lane` in what a mask is and-ed with, and returns whether it is there.
    fn partner(&mut self, mask: Node<'p>, operation: Token<'p>) -> bool {
        let Some(Expr::Binary { operator: "&", left, right }) = mask.parent().map(Node::expr)
        else {
            return false;
        };
        let before = self.faults.len();
        self.narrow_shifts(if left == mask { right } else { left }, operation, limits::MASK_STEPS);
        self.faults.len() > before
    }

    fn narrow_shifts(&mut self, value: Node<'p>, operation: Token<'p>, steps: u32) {
        let Some(steps) = steps.checked_sub(1) else { return };
        let lanes = self.lanes;
        match value.peeled().expr() {
            Expr::Binary { operator: "<<" | ">>", left, right } => {
                // Beside a mask, a shift by anything but a constant picks a lane.
                let by_lane = |node| lanes.value(node).number.is_none();
                if lanes.value_bits(left) == Some(32) && by_lane(right) {
                    self.note(MaskFaultKind::Shifted, value.peeled().tokens(), operation);
                }
            }
            Expr::Binary { operator: "-", left: inner, .. }
            | Expr::Unary { operator: "~", operand: inner } => {
                self.narrow_shifts(inner, operation, steps);
            }
            Expr::Name(name) => {
                let before = self.faults.len();
                let Some(variable) = name.variable() else { return };
                if let Some(value) = variable.only_value() {
                    self.narrow_shifts(value, operation, steps);
                }
                if self.faults.len() > before && lanes.type_bits(variable.ty()) == Some(32) {
                    self.note(MaskFaultKind::Kept(variable), declaration(variable), operation);
                }
            }
            _ => {}
        }
    }
}

fn is_in_lambda(node: Node<'_>) -> bool {
    let mut around =
        node.clause().statement().into_iter().flat_map(|statement| statement.ancestors());
    around.any(|statement| statement.kind() == hiplint_syntax::StatementKind::Lambda)
}
