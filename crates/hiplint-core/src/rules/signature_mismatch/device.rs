//! Device functions that take fewer arguments, or fewer types, in HIP.

use hiplint_mappings::{mismatches, types};
use hiplint_semantic::types::Type;
use hiplint_semantic::{cuda_names, symbols, writes};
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

fn may_assign(token: Token<'_>) -> bool {
    matches!(token.text(), "++" | "--") || token.text().ends_with('=')
}

fn check_group_shuffle<'p>(checker: &mut Checker<'p>, name: Token<'p>) -> Option<()> {
    let file = checker.file;
    let value = *name.parenthesized().filter(|_| name.is_member())?.arguments().first()?;
    let Type::Vendor(ty) = cuda_names::type_of(file, value) else { return None };
    let vector = types::vector(ty).filter(|vector| vector.components > 1)?;
    symbols::resolve(file, name).is_empty().then_some(())?;
    let fault = format!("HIP's groups shuffle single numbers only, not a `{ty}`");
    let by_element = || {
        let (call, arguments) = (name.node()?.parent()?, name.parenthesized()?.arguments());
        let [_, lanes] = arguments[..] else { return None };
        let parts = [name.node()?.tokens(), value, lanes];
        // The complex types have makers of other names.
        let can_repeat = ty.ends_with(['2', '3', '4'])
            && !parts
                .iter()
                .any(|&part| writes::has_effects(file, part) || part.iter().any(may_assign));
        let is_plain = value
            .top_level()
            .all(|it| it.is_identifier() || matches!(it.text(), "." | "->" | "[" | "]"));
        let value = if is_plain { value.text().to_owned() } else { format!("({})", value.text()) };
        let each = types::COMPONENTS[..vector.components]
            .iter()
            .map(|element| format!("{}({value}.{element}, {})", parts[0].text(), lanes.text()));
        let text = format!("make_{ty}({})", each.collect::<Vec<_>>().join(", "));
        can_repeat.then(|| [edits::replace(call, text)])
    };
    report(checker, name, name, &fault)?.fix(FixLevel::Safe, "Shuffle each element", by_element);
    Some(())
}
