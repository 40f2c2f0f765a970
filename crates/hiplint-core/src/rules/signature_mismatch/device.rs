//! Device functions that take fewer arguments, or fewer types, in HIP.

use hiplint_mappings::{mismatches, types};
use hiplint_semantic::types::Type;
use hiplint_semantic::{cuda_names, symbols};
use hiplint_syntax::Token;

use super::report;
use crate::rules::Checker;
use crate::{FixLevel, edits};

pub(super) fn check(checker: &mut Checker<'_>) {
    let syntax = checker.file.syntax();
    let accesses = syntax.names().filter(|name| mismatches::lacks_boundary_mode(name));
    for name in accesses.flat_map(|name| syntax.occurrences(name)) {
        check_boundary_mode(checker, name);
    }
    for name in mismatches::GROUP_SHUFFLES.into_iter().flat_map(|name| syntax.occurrences(name)) {
        check_group_shuffle(checker, name);
    }
}

fn check_boundary_mode<'p>(checker: &mut Checker<'p>, name: Token<'p>) -> Option<()> {
    let arguments = name.parenthesized()?.arguments();
    let [.., before, mode] = arguments[..] else { return None };
    let mode = mode.single().filter(|mode| mode.text().contains("BoundaryMode"))?;
    symbols::resolve(checker.file, name).is_empty().then_some(())?;
    let with_comma = checker.file.at(crate::Span::new(before.span().end, mode.span().end));
    let fault = format!("HIP's `{}` takes no boundary mode", name.text());
    // To trap is CUDA's default.
    let removal = || mode.text().ends_with("Trap").then(|| [edits::replace(with_comma, "")]);
    report(checker, name, mode, &fault)?.fix(FixLevel::Safe, "Leave out the default mode", removal);
    Some(())
}

fn check_group_shuffle<'p>(checker: &mut Checker<'p>, name: Token<'p>) -> Option<()> {
    let file = checker.file;
    let value = *name.parenthesized().filter(|_| name.is_member())?.arguments().first()?;
    let Type::Vendor(ty) = cuda_names::type_of(file, value) else { return None };
    types::vector(ty).filter(|vector| vector.components > 1)?;
    symbols::resolve(file, name).is_empty().then_some(())?;
    let fault = format!("HIP's groups shuffle single numbers only, not a `{ty}`");
    report(checker, name, name, &fault).map(drop)
}
