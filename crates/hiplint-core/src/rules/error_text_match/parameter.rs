//! The fix that hands a helper the code in place of its text.

use hiplint_mappings::errors::Api;
use hiplint_semantic::error_text::{Fidelity, Match, Matcher, Source};
use hiplint_syntax::{Item, ItemKind, Tokens, Variable, VariableKind};

use super::comparison::{Comparison, Replaced, converted, operand, remove_unused};
use crate::fix::error_names::Speller;
use crate::{Edit, File, Fix, FixLevel, edits, fix};

const NAMES: [&str; 4] = ["code", "error", "status", "error_code"];

/// One fix, for each of the matches that it fixes. They all search `parameter`.
pub(super) fn fixes<'p>(
    file: File<'p>,
    matcher: &mut Matcher<'p>,
    speller: &mut Speller<'p>,
    parameter: Variable<'p>,
    group: &[&Match<'p>],
) -> Vec<Option<Fix>> {
    let mut is_fixed = vec![false; group.len()];
    let title = format!("Pass the error code in place of `{}`", parameter.name().text());
    let edits = all_edits(file, matcher, speller, parameter, group, &mut is_fixed);
    let fix = edits.and_then(|edits| fix::make_fix(file.project(), title, FixLevel::Unsafe, edits));
    is_fixed.into_iter().map(|is_fixed| fix.clone().filter(|_| is_fixed)).collect()
}

fn all_edits<'p>(
    file: File<'p>,
    matcher: &mut Matcher<'p>,
    speller: &mut Speller<'p>,
    parameter: Variable<'p>,
    group: &[&Match<'p>],
    is_fixed: &mut [bool],
) -> Option<Vec<Edit>> {
    let VariableKind::Parameter(position) = parameter.kind() else { return None };
    let (function, getter) = (parameter.item(), group[0].getter);
    let callers = matcher.callers(function);
    if function.kind() != ItemKind::Function
        || callers.has_other_uses
        || matcher.tracer.is_rewritten(parameter)
    {
        return None;
    }
    let (mut edits, mut holders, mut first_call) = (Vec::new(), Vec::new(), None);
    for call in &callers.calls {
        let argument = call.argument(position)?;
        let origin = matcher.tracer.origin(argument);
        let Source::Error(text) = origin.source else { return None };
        let code =
            text.code.filter(|_| text.getter == getter && origin.fidelity <= Fidelity::Likely)?;
        let plain = if text.cast.is_some() { operand(file, code) } else { code.text().to_owned() };
        let (written, _) = converted(file.of(argument), text, plain, speller, text.call)?;
        edits.push(edits::replace(argument, written));
        holders.extend(origin.copies);
        first_call.get_or_insert(text.call);
    }
    // The helper's own files may know nothing of GPUs yet. It is to speak as its caller does.
    let (call, mut support) = (first_call?, Vec::new());
    let caller = file.of(call);
    let (ty, _) = speller.spell(caller, getter.api.type_name(), call)?;
    let type_name = ty.text;
    support.extend(ty.edits);
    let name =
        NAMES.into_iter().find(|name| function.tokens().occurrences(name).next().is_none())?;
    for (found, is_fixed) in group.iter().zip(&mut *is_fixed) {
        if let Some(comparison) = Comparison::new(found, name, true, speller, caller, call) {
            *is_fixed = true;
            edits.push(comparison.edit);
            support.extend(comparison.support);
            holders.extend(&found.search.subject.copies);
        }
    }
    remove_unused(holders.into_iter(), &mut edits);
    let replaced = Replaced::by(&edits);
    for other_use in parameter.uses().filter(|&token| !replaced.covers(token)) {
        let (again, _) =
            speller.spell(caller, getter.name, call).filter(|_| !getter.fills_argument)?;
        edits.push(edits::replace(
            other_use,
            as_type(parameter.ty(), format!("{}({name})", again.text)),
        ));
        support.extend(again.edits);
    }
    let declarations = || callers.prototypes.iter().copied().chain([function]);
    for declaration in declarations() {
        let old = declared_parameter(declaration, position, function)?;
        let new = match declaration.parameter(position) {
            Some(_) => format!("{type_name} {name}"),
            None => type_name.to_owned(),
        };
        edits.push(edits::replace(old, new));
        let home = file.of(declaration);
        let mut included = home.closure().skip(1);
        if !included.any(|header| declarations().any(|other| file.of(other) == header)) {
            edits.extend(include_type(home, type_name, caller));
        }
    }
    // The helper would not see aliases in its caller's file. It gets its own from the next check.
    support.retain(|edit| edit.location.path != *caller.path() || caller == file.of(function));
    edits.append(&mut support);
    Some(edits)
}

/// The tokens of a string parameter, if nothing else depends on its type.
fn declared_parameter<'p>(
    declaration: Item<'p>,
    position: usize,
    function: Item<'p>,
) -> Option<Tokens<'p>> {
    let list = declaration.parameter_list()?;
    let parameters = list.arguments();
    let own = *parameters.get(position)?;
    let head = declaration
        .value()
        .and_then(Tokens::first)
        .map_or(declaration.tokens(), |body| declaration.tokens().before(body));
    let is_bound =
        ["virtual", "override", "final"].iter().any(|word| head.has(word)) || own.has("=");
    let is_string = ["char", "string", "string_view"].iter().any(|word| own.has(word));
    let is_same_function = parameters.len() == function.parameter_list()?.arguments().len();
    (is_string && is_same_function && !is_bound).then_some(own)
}

/// A C string as the parameter's old type.
fn as_type(ty: Tokens<'_>, text: String) -> String {
    let class = ["string", "string_view"].into_iter().find(|class| ty.has(class));
    class.map_or(text.clone(), |class| format!("std::{class}({text})"))
}

/// Includes what declares the error type: the project's platform header, if the caller has one.
fn include_type<'p>(file: File<'p>, type_name: &str, caller: File<'p>) -> Option<Edit> {
    let declares_it = |header: &File<'p>| {
        let has_switch = header.hip_includes().any(|include| include.is_conditional);
        has_switch || header.skim().defined.iter().any(|&name| header.text()[name] == *type_name)
    };
    if let Some(header) = caller.closure().skip(1).find(declares_it) {
        let is_missing = !file.closure().any(|included| included == header);
        return is_missing.then(|| {
            edits::add_include(file, &edits::quoted_path(file.folder(), header.path()))
        })?;
    }
    let api = Api::of_type(type_name)?;
    let has_it = |file: File<'p>| {
        let mut names = file.skim().includes.iter().map(|include| file.header_name(include));
        names.any(|name| api.headers().contains(&name))
    };
    let is_implicit = api == Api::Runtime && file.has_extension(&["cu"]);
    (!is_implicit && !file.closure().any(has_it))
        .then(|| edits::add_include(file, &format!("<{}>", api.headers()[0])))?
}
