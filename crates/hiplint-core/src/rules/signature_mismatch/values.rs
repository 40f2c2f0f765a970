//! Values whose type is different in HIP.

use hiplint_semantic::{cuda_names, symbols};
use hiplint_syntax::{Expr, ItemKind, Token, Tokens};

use super::report;
use crate::rules::Checker;
use crate::{File, FixLevel, edits};

pub(super) fn check(checker: &mut Checker<'_>) {
    let syntax = checker.file.syntax();
    for ty in ["CUdeviceptr", "hipDeviceptr_t"] {
        check_device_pointers(checker, ty);
    }
    for field in ["gcnArch", "memoryType"].into_iter().flat_map(|name| syntax.occurrences(name)) {
        check_removed_field(checker, field);
    }
}

/// The type of the variable or field that a name stands for, where that is plain.
pub(super) fn declared_type<'p>(file: File<'p>, name: Token<'p>) -> Option<Tokens<'p>> {
    if let Some(variable) = name.variable() {
        return Some(variable.ty());
    }
    match symbols::resolve(file, Some(name).filter(|name| name.is_identifier())?).as_slice() {
        [only] if only.item.kind() == ItemKind::Variable => Some(only.item.specifiers()),
        _ => None,
    }
}

fn check_device_pointers(checker: &mut Checker<'_>, ty: &str) {
    let file = checker.file;
    let is_pointer = |token| cuda_names::name_on_amd(file, token) == Some("hipDeviceptr_t");
    if !file.syntax().occurrences(ty).next().is_some_and(is_pointer) {
        return;
    }
    let mut names: Vec<&str> = Vec::new();
    for first in file.syntax().occurrences(ty).filter_map(Token::next) {
        // The later names of `CUdeviceptr a, b;`.
        let next = |name: &Token<'_>| name.next().is_some_and(|comma| comma.is(","));
        let listed =
            std::iter::successors(Some(first), |name| next(name).then(|| name.next()?.next())?);
        names.extend(listed.take_while(|name| name.is_identifier()).map(Token::text));
    }
    names.sort_unstable();
    names.dedup();
    for name in names.into_iter().flat_map(|name| file.syntax().occurrences(name)) {
        let Some(operator) =
            name.next().filter(|next| matches!(next.text(), "+" | "+=" | "-" | "-="))
        else {
            continue;
        };
        let is_plain = |own: Tokens<'_>| own.last().is_some_and(|last| last.is(ty));
        if !name.follows(")") && declared_type(file, name).is_some_and(is_plain) {
            check_arithmetic(checker, name, operator, ty);
        }
    }
}

fn check_arithmetic<'p>(
    checker: &mut Checker<'p>,
    name: Token<'p>,
    operator: Token<'p>,
    ty: &str,
) -> Option<()> {
    let node = operator.node()?;
    let (left, right, is_sum) = match node.expr() {
        Expr::Binary { left, right, .. } => (left, right, true),
        Expr::Assign { target, value, .. } => (target, value, false),
        _ => return None,
    };
    if !matches!(left.expr(), Expr::Name(_) | Expr::Member { .. }) {
        return None;
    }
    let fault = format!("`{ty}` is a `void*` in HIP, which allows no arithmetic");
    let through_bytes = || match operator.text() {
        "+" if is_sum => {
            // Later terms of the sum belong inside the cast too.
            let is_term = |outer: &_| {
                matches!(
                    hiplint_syntax::Node::expr(*outer),
                    Expr::Binary { operator: "+" | "-", .. }
                )
            };
            let sum = node.ancestors().take_while(is_term).last().unwrap_or(node);
            let wrap = [
                edits::insert_before(sum, format!("({ty})((char*)")),
                edits::insert_after(sum, ")"),
            ];
            (sum.first_token() == left.first_token()).then_some(wrap)
        }
        "+=" if left.as_name().is_some() => Some([
            edits::replace(operator, format!("= ({ty})((char*){} +", left.text())),
            edits::replace(
                right,
                if right.tokens().len() == 1 {
                    format!("{})", right.text())
                } else {
                    format!("({}))", right.text())
                },
            ),
        ]),
        _ => None,
    };
    report(checker, name, name.through(operator), &fault)?.fix(
        FixLevel::Safe,
        "Go through `char*`",
        through_bytes,
    );
    Some(())
}

fn check_removed_field<'p>(checker: &mut Checker<'p>, field: Token<'p>) -> Option<()> {
    let object = field.previous()?.previous().filter(|_| field.is_member())?;
    let (owner, instead) = match field.text() {
        "gcnArch" => ("hipDeviceProp_t", "gcnArchName"),
        _ => ("hipPointerAttribute_t", "type"),
    };
    let file = checker.file;
    let mut words = declared_type(file, object)?.iter().filter(|word| word.is_identifier());
    words.find(|&word| cuda_names::name_on_amd(file, word) == Some(owner))?;
    let fault = format!("ROCm 6.0 replaced `{}` with `{instead}`", field.text());
    // The name of an architecture is text, where `gcnArch` was a number.
    let rename = || (instead == "type").then(|| [edits::replace(field, instead)]);
    report(checker, field, field, &fault)?.fix(FixLevel::Safe, "Use `type`", rename);
    Some(())
}
