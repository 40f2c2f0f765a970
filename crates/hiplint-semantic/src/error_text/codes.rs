//! Which expressions are error codes, and what a code's name becomes on AMD.

use hiplint_mappings::errors::{self, Api, ErrorCode};
use hiplint_project::{Build, File};
use hiplint_syntax::{Expr, Item, ItemKind, Node, Token, Tokens, Variable};

use crate::{constants, cuda_names, symbols};

/// How many aliases, variables and macros may stand between a value and its type.
const MAX_STEPS: u32 = 8;

/// The error enum that an expression's value belongs to, even if it is kept in an `int`.
pub fn error_api<'p>(file: File<'p>, value: Node<'p>) -> Option<Api> {
    value_api(file, value, &mut { MAX_STEPS })
}

/// The error enum that a type's name stands for, also through the project's aliases.
pub fn error_type<'p>(file: File<'p>, name: Token<'p>) -> Option<Api> {
    named_api(file, name, &mut { MAX_STEPS })
}

fn value_api<'p>(file: File<'p>, value: Node<'p>, steps: &mut u32) -> Option<Api> {
    *steps = steps.checked_sub(1)?;
    match value.unparenthesized().expr() {
        Expr::Cast { ty, value } => {
            type_api(file, ty, steps).or_else(|| value_api(file, value, steps))
        }
        Expr::Assign { operator: "=", target, value } => {
            value_api(file, value, steps).or_else(|| value_api(file, target, steps))
        }
        Expr::Name(name) | Expr::Member { field: name, .. } => match name.variable() {
            Some(variable) => variable_api(file, variable, name, steps),
            None => agreed_api(file, name, steps),
        },
        Expr::Call(call) => {
            let name = call.name()?;
            Api::returned_by(name.text()).or_else(|| agreed_api(file, name, steps))
        }
        _ => None,
    }
}

fn variable_api<'p>(
    file: File<'p>,
    variable: Variable<'p>,
    read: Token<'p>,
    steps: &mut u32,
) -> Option<Api> {
    /// How many earlier mentions are searched for the last assignment.
    const NEAREST: usize = 16;
    let ty = variable.ty();
    if !ty.has("int") && !ty.has("auto") {
        return type_api(file, ty, steps);
    }
    let earlier = variable.name().through(read).before(read).occurrences(read.text());
    let write = earlier.rev().take(NEAREST).find(|token| {
        *token == variable.name() || token.next().is_some_and(|next| is_assignment(next.text()))
    })?;
    // Most such variables count something. They are told apart without parsing.
    let head = write.next()?.next().filter(|token| token.is_identifier() || token.is("("))?;
    let is_call = head.next().is_some_and(|next| matches!(next.text(), "(" | "<" | "::"));
    if !(is_call || head.is("(") || head.precedes(";")) || write.is_member() {
        return None;
    }
    let value = if write == variable.name() {
        variable.initializer()?.root()?
    } else {
        match write.next()?.node()?.expr() {
            Expr::Assign { operator: "=", value, .. } => value,
            _ => return None,
        }
    };
    value_api(file, value, steps)
}

/// The enum of a field, a global, a function's result or a macro, if all that have this name
/// have one.
fn agreed_api<'p>(file: File<'p>, name: Token<'p>, steps: &mut u32) -> Option<Api> {
    let mut api_of = |item: Item<'p>| match item.kind() {
        ItemKind::Macro => {
            let renamed = item.value()?.single().and_then(|to| Api::returned_by(to.text()));
            let has_call = item.value()?.iter().any(|token| token.text().starts_with(['c', 'h']));
            renamed.or_else(|| has_call.then(|| value_api(file, item.value_node()?, steps))?)
        }
        _ => type_api(file, item.specifiers(), steps),
    };
    let definitions = symbols::resolve(file, name);
    definitions.iter().try_fold(None, |found, d| Some(preferred(found, api_of(d.item)?)))?
}

fn type_api<'p>(file: File<'p>, ty: Tokens<'p>, steps: &mut u32) -> Option<Api> {
    let words = ty.outside_templates().filter(|word| word.is_identifier());
    words.filter(|_| !ty.has("*")).find_map(|word| named_api(file, word, steps))
}

fn named_api<'p>(file: File<'p>, name: Token<'p>, steps: &mut u32) -> Option<Api> {
    let may_be_alias = ["rror", "RROR", "Err", "err_", "esult", "ESULT", "tatus", "TATUS"];
    if let Some(api) = Api::of_type(name.text()) {
        return Some(api);
    } else if !may_be_alias.iter().any(|part| name.text().contains(part)) {
        return None;
    }
    *steps = steps.checked_sub(1)?;
    if let Some(alias) = name.variable() {
        return type_api(file, alias.ty(), steps);
    }
    let definitions = symbols::resolve(file, name);
    definitions.iter().try_fold(None, |found, definition| {
        let is_alias = matches!(definition.item.kind(), ItemKind::Alias | ItemKind::Macro);
        let aliased = definition.item.value().filter(|_| is_alias)?;
        Some(preferred(found, type_api(file, aliased, steps)?))
    })?
}

/// The HIP code that a name stands for on AMD, and the project's alias that makes it so.
pub fn code_on_amd<'p>(file: File<'p>, name: Token<'p>) -> Option<(ErrorCode, Option<Item<'p>>)> {
    let (mut name, mut first_alias) = (name, None);
    for _ in 0..MAX_STEPS {
        let definitions = symbols::resolve(file, name);
        let mut on_amd = definitions.iter().filter(|definition| definition.presence.on_amd());
        let Some(alias) = on_amd.next() else {
            return Some((
                errors::by_name(cuda_names::name_on_amd(file, name)?)?.on_hip()?,
                first_alias,
            ));
        };
        let value = constants::constant_expression(file, alias.item, Build::AmdHost)?.peeled();
        if on_amd.next().is_some() {
            return None;
        }
        first_alias.get_or_insert(alias.item);
        match value.as_name() {
            Some(next) if next.is(name.text()) => {
                return Some((errors::by_name(name.text())?.on_hip()?, None));
            }
            Some(next) => name = next,
            None => {
                let number = value.as_integer()?.value.try_into().ok()?;
                let is_code = errors::by_name(name.text()).is_some();
                return Some((
                    errors::by_number(Api::Hip, number).filter(|_| is_code)?,
                    first_alias,
                ));
            }
        }
    }
    None
}

/// A portable alias has a definition for each vendor. CUDA's tells the runtime from the driver.
fn preferred(found: Option<Api>, other: Api) -> Option<Api> {
    Some(found.map_or(other, |found| found.min(other)))
}

pub(super) fn is_assignment(operator: &str) -> bool {
    operator.ends_with('=') && !matches!(operator, "==" | "!=" | "<=" | ">=")
}
