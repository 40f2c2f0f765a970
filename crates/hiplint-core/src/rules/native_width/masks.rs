//! Gives lane masks 64 bits.

use hiplint_mappings::lanes;
use hiplint_semantic::lanes::{Lanes, MaskFault, MaskFaultKind};
use hiplint_semantic::symbols;
use hiplint_syntax::{Expr, Item, ItemKind, Node, Token, Tokens, Variable, VariableKind};

use super::spelling::Speller;
use crate::{Edit, edits};

const WIDE_TYPE: &str = "unsigned long long";

/// Whether the fault is an all-lanes mask, whose fix needs no other line to change.
pub(in crate::rules) fn stands_alone<'p>(lanes: &Lanes<'p>, fault: &MaskFault<'p>) -> bool {
    match fault.kind {
        MaskFaultKind::Argument { argument, .. } => lanes.is_full_mask(argument),
        MaskFaultKind::Passed(variable) => {
            variable.only_value().is_some_and(|value| lanes.is_full_mask(value))
        }
        _ => false,
    }
}

/// `None` where the mask is a chosen set of lanes, is stored, or crosses an interface.
pub(in crate::rules) fn rewrite<'p>(
    lanes: &Lanes<'p>,
    fault: &MaskFault<'p>,
    out: &mut Vec<Edit>,
) -> Option<()> {
    let full_mask = |value: Tokens<'p>, out: &mut Vec<Edit>| {
        let mask = Speller { file: lanes.file.of(value), edits: out }.full_mask();
        out.push(edits::replace(value, mask));
    };
    match fault.kind {
        MaskFaultKind::Argument { argument, constant, .. } if stands_alone(lanes, fault) => {
            match constant.filter(|&item| is_only_a_mask(lanes, item)) {
                Some(item) => redefine(lanes, item, out)?,
                None => full_mask(argument.tokens(), out),
            }
            let keyword = argument
                .clause()
                .variable()
                .and_then(|v| v.ty().iter().find(|t| t.is("constexpr")));
            out.extend(keyword.map(|keyword| edits::replace(keyword, "const")));
        }
        // The active lanes have to be asked for at each call, and not where the variable is set.
        MaskFaultKind::Passed(variable) if stands_alone(lanes, fault) => {
            let is_mask = |node: &Node<'p>| {
                lanes
                    .operations(variable.item())
                    .iter()
                    .any(|operation| operation.mask.node() == Some(*node))
            };
            let (masks, others): (Vec<_>, Vec<_>) =
                variable.uses().filter_map(Token::node).partition(is_mask);
            masks.iter().for_each(|mask| full_mask(mask.tokens(), out));
            let declaration = variable
                .name()
                .statement()
                .filter(|s| others.is_empty() && s.clauses().count() == 1);
            out.extend(
                declaration.filter(|s| !s.tokens().has(",")).map(|s| edits::remove(s.tokens())),
            );
        }
        MaskFaultKind::Passed(variable) => {
            let is_result = |other: &MaskFault<'p>| other.kind == MaskFaultKind::Kept(variable);
            return lanes.mask_faults(variable.item()).iter().any(is_result).then_some(());
        }
        MaskFaultKind::Kept(variable) => widen(lanes, variable, out)?,
        MaskFaultKind::Cast => out.push(edits::replace(fault.at, "uint64_t")),
        MaskFaultKind::BitFunction => {
            let (wide, _) =
                lanes::wide_bit_function(fault.at.text()).filter(|&(_, is_exact)| is_exact)?;
            out.push(edits::replace(fault.at, wide));
        }
        MaskFaultKind::Shifted => {
            let one = fault.at.first().filter(|one| {
                one.precedes("<<") && one.text().trim_end_matches(['u', 'U']) == "1"
            })?;
            out.push(edits::replace(one, "1ull"));
        }
        MaskFaultKind::Argument { .. } | MaskFaultKind::Escaped | MaskFaultKind::Compared => {
            return None;
        }
    }
    Some(())
}

/// Whether it is a macro that only ever is a call's first argument.
fn is_only_a_mask<'p>(lanes: &Lanes<'p>, item: Item<'p>) -> bool {
    let is_first_argument = |token: Token<'p>| {
        let callee = token.previous().filter(|open| open.is("(")).and_then(Token::previous);
        callee.is_some_and(|name| name.is_identifier())
            && (token.precedes(",") || token.precedes(")"))
    };
    item.kind() == ItemKind::Macro
        && item.parameter_list().is_none()
        && lanes.file.of(item) == lanes.file
        && !lanes.file.is_header()
        && symbols::references(lanes.file, item).all(is_first_argument)
}

fn redefine<'p>(lanes: &Lanes<'p>, item: Item<'p>, out: &mut Vec<Edit>) -> Option<()> {
    let (name, value) = (item.name()?, item.value()?);
    let directive = name.directive()?;
    if lanes.file.route() == crate::Route::Hip || !lanes.file.presence(item).on_nvidia() {
        out.push(edits::replace(value, "__activemask()"));
    } else {
        let for_amd = format!("#ifdef __HIPCC__\n#define {} __activemask()\n#else\n", name.text());
        out.extend([
            edits::insert_before(directive, for_amd),
            edits::insert_after(directive, "\n#endif"),
        ]);
    }
    Some(())
}

fn widen<'p>(lanes: &Lanes<'p>, variable: Variable<'p>, out: &mut Vec<Edit>) -> Option<()> {
    let goes_astray = |node: Node<'p>| match node.wrapped().parent().map(Node::expr) {
        // With 32 lanes the complement would gain the upper bits.
        Some(Expr::Unary { operator: "~" | "&", .. }) => true,
        Some(Expr::Binary { operator: "==" | "!=", right, .. }) => lanes.is_full_mask(right),
        Some(Expr::Call(call)) => call.name().is_none_or(|name| {
            lanes::operation(name.text()).is_none()
                && lanes::wide_bit_function(name.text()).is_none()
        }),
        _ => false,
    };
    let has_full_value =
        variable.initializer().and_then(|c| c.root()).is_some_and(|v| lanes.is_full_mask(v));
    if variable.kind() != VariableKind::Local
        || has_full_value
        || variable.uses().filter_map(Token::node).any(goes_astray)
    {
        return None;
    }
    let is_qualifier =
        |word: &Token<'_>| matches!(word.text(), "const" | "volatile" | "static" | "register");
    let mut words = variable.ty().iter().filter(|word| !is_qualifier(word));
    let first = words.next()?;
    out.push(edits::replace(first.through(words.next_back().unwrap_or(first)), WIDE_TYPE));
    Some(())
}
