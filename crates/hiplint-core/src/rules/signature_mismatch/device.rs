//! Device functions that take fewer arguments, or fewer types, in HIP.

use hiplint_semantic::symbols;
use hiplint_syntax::{ItemKind, Token, Tokens};

use super::report;
use super::values::declared_type;
use crate::rules::Checker;
use crate::{File, FixLevel, edits};

const GROUP_SHUFFLES: [&str; 4] = ["shfl", "shfl_up", "shfl_down", "shfl_xor"];
const ELEMENTS: [&str; 7] = ["char", "short", "int", "long", "longlong", "float", "double"];

pub(super) fn check(checker: &mut Checker<'_>) {
    let syntax = checker.file.syntax();
    let is_surface_access = |name: &&str| {
        name.starts_with("surf")
            && (name.ends_with("read") || name.ends_with("write"))
            && *name != "surf1Dread"
    };
    for name in syntax.names().filter(is_surface_access).flat_map(|name| syntax.occurrences(name)) {
        check_boundary_mode(checker, name);
    }
    for name in GROUP_SHUFFLES.into_iter().flat_map(|name| syntax.occurrences(name)) {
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
    let ty = type_of(file, value).filter(|ty| !ty.has("*"))?;
    let vector = ty.iter().find(|word| is_vector(word.text()))?;
    symbols::resolve(file, name).is_empty().then_some(())?;
    let fault = format!("HIP's groups shuffle single numbers only, not a `{}`", vector.text());
    report(checker, name, name, &fault).map(drop)
}

fn is_vector(name: &str) -> bool {
    let element = name.strip_suffix(['2', '3', '4']);
    element.is_some_and(|element| ELEMENTS.contains(&element.trim_start_matches('u')))
}

/// The type of `name`, or of `name.field` in one of the project's structs.
fn type_of<'p>(file: File<'p>, value: Tokens<'p>) -> Option<Tokens<'p>> {
    let (object, last) = (value.first()?, value.last()?);
    let mut ty = declared_type(file, object)?;
    if value.len() == 1 {
        return Some(ty);
    }
    if ty.has("auto") {
        let maker = object.variable()?.initializer()?.root()?.as_call()?.name()?;
        ty = symbols::resolve(file, maker).first()?.item.specifiers();
    }
    let fields =
        symbols::resolve(file, Some(last).filter(|last| value.len() == 3 && last.is_member())?);
    let mut fields =
        fields.iter().map(|field| field.item).filter(|item| item.kind() == ItemKind::Variable);
    let own = fields.find(|field| {
        field.owner().and_then(|owner| owner.name()).is_some_and(|name| ty.has(name.text()))
    });
    Some(own?.specifiers())
}
