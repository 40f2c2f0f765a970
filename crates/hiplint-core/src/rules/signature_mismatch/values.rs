//! Values whose type is different in HIP.

use hiplint_mappings::mismatches::{DEVICE_POINTERS, REMOVED_FIELDS, RemovedField};
use hiplint_semantic::cuda_names;
use hiplint_semantic::types::Type;
use hiplint_syntax::{Declaration, Expr, Item, Token};

use super::report;
use crate::rules::Checker;
use crate::{FixLevel, edits};

pub(super) fn check(checker: &mut Checker<'_>) {
    let syntax = checker.file.syntax();
    for ty in DEVICE_POINTERS {
        check_device_pointers(checker, ty);
    }
    for removed in REMOVED_FIELDS {
        for field in syntax.occurrences(removed.name) {
            check_removed_field(checker, field, removed);
        }
    }
}

fn check_device_pointers<'p>(checker: &mut Checker<'p>, ty: &str) {
    let (file, syntax) = (checker.file, checker.file.syntax());
    let is_pointer =
        |token| cuda_names::name_on_amd(file, token) == DEVICE_POINTERS.last().copied();
    if !syntax.occurrences(ty).next().is_some_and(is_pointer) {
        return;
    }
    let is_plain =
        |declared: &Declaration<'_>| declared.has_type(ty) && declared.shape().is_empty();
    let mut users: Vec<_> = syntax.occurrences(ty).filter_map(Token::item).collect();
    users.dedup();
    let locals = users.into_iter().flat_map(Item::variables).filter(|it| it.ty().has(ty));
    let items = syntax.items().filter(|item| item.specifiers().has(ty));
    let declarations =
        locals.filter_map(|it| it.declaration()).chain(items.filter_map(Item::declaration));
    let mut names: Vec<_> =
        declarations.filter(is_plain).filter_map(|it| Some(it.name()?.text())).collect();
    names.sort_unstable();
    names.dedup();
    for name in names.into_iter().flat_map(|name| syntax.occurrences(name)) {
        let is_plain = |name| cuda_names::declaration_of(file, name).as_ref().is_some_and(is_plain);
        let operator = name.next().filter(|next| is_arithmetic(next.text()));
        if let Some(operator) = operator.filter(|_| is_plain(name)) {
            check_arithmetic(checker, name, operator, ty, &is_plain);
        }
    }
}

fn is_arithmetic(operator: &str) -> bool {
    matches!(
        operator.trim_end_matches('='),
        "+" | "-" | "*" | "/" | "%" | "&" | "|" | "^" | "<<" | ">>"
    )
}

fn check_arithmetic<'p>(
    checker: &mut Checker<'p>,
    name: Token<'p>,
    operator: Token<'p>,
    ty: &str,
    is_pointer: &dyn Fn(Token<'p>) -> bool,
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
            // A difference of two is a number, and so is what further arithmetic needs.
            let is_operand = sum
                .ancestors()
                .find(|outer| outer.unparenthesized().span() != sum.span())
                .is_some_and(|outer| {
                    matches!(outer.expr(), Expr::Binary { operator, .. } if is_arithmetic(operator))
                });
            let has_another = sum.tokens().top_level().any(|it| it != name && is_pointer(it));
            (sum.first_token() == left.first_token() && !is_operand && !has_another).then_some(wrap)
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

fn check_removed_field<'p>(
    checker: &mut Checker<'p>,
    field: Token<'p>,
    removed: RemovedField,
) -> Option<()> {
    let Expr::Member { object, .. } = field.node()?.expr() else { return None };
    let ty = cuda_names::type_of(checker.file, object.tokens());
    (*ty.innermost() == Type::Vendor(removed.owner)).then_some(())?;
    let RemovedField { name, successor, .. } = removed;
    let fault = format!("ROCm 6.0 replaced `{name}` with `{successor}`");
    let rename = || removed.has_same_type.then(|| [edits::replace(field, successor)]);
    report(checker, field, field, &fault)?.fix(
        FixLevel::Safe,
        format!("Use `{successor}`"),
        rename,
    );
    Some(())
}
