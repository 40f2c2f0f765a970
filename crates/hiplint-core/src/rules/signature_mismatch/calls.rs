//! Calls whose arguments HIP's function does not take.

use hiplint_mappings::mismatches::{self, Releases, Remedy};
use hiplint_mappings::names;
use hiplint_semantic::cuda_names::{self, MismatchedCall};
use hiplint_syntax::{Token, Tokens};

use super::report;
use crate::fix::names::{redirection, spell};
use crate::rules::Checker;
use crate::{Edit, File, FixLevel, edits};

pub(super) fn check(checker: &mut Checker<'_>) {
    let oldest = checker.file.settings().rocm;
    check_releases(checker, |releases| match releases {
        Releases::All => true,
        Releases::Before(release) => oldest < release,
        Releases::From(release) => oldest >= release,
    });
}

pub(super) fn check_releases(checker: &mut Checker<'_>, counts: impl Fn(Releases) -> bool) {
    for call in cuda_names::mismatched_calls(checker.file, counts) {
        report_call(checker, &call);
    }
}

fn report_call<'p>(checker: &mut Checker<'p>, call: &MismatchedCall<'p>) -> Option<()> {
    let (file, name, mismatch) = (checker.file, call.name, call.mismatch);
    let place = match (mismatch.remedy, call.argument) {
        (Remedy::Cast(_), Some(argument)) => name.through(argument.last()?),
        (Remedy::CastAwayConst | Remedy::ComputeType, Some(argument)) => argument,
        _ => name.through(name),
    };
    let fault = format!("`{}` {}", mismatch.function, mismatch.fault);
    let mut report = report(checker, name, place, &fault)?;
    let default_flags = || Some(edits::insert_after(*call.arguments.last()?, ", 0"));
    match mismatch.remedy {
        Remedy::Cast(ty) => report.fix(FixLevel::Safe, format!("Cast to `{ty}`"), || {
            Some(cast(file, call.argument?, ty))
        }),
        Remedy::CastAwayConst => report.fix(FixLevel::Safe, "Cast to `void*`", || {
            Some([edits::insert_before(call.argument?, "(void*)")])
        }),
        // The macro that pastes a name serves other names too.
        Remedy::Call(_) | Remedy::WithFlags(_) if call.is_pasted => &mut report,
        Remedy::Call(right) => report.fix(FixLevel::Safe, format!("Use `{right}` on AMD"), || {
            match name.is(mismatch.function) {
                true => Some(vec![edits::replace(name, right)]),
                false => redirection(file, name.text(), right),
            }
        }),
        Remedy::WithFlags(count) => {
            let longer = format!("{}WithFlags", name.text());
            report.fix(FixLevel::Safe, format!("Use `{longer}`"), || {
                let mut edits = match name.is(mismatch.function) {
                    true => vec![edits::replace(name, &longer)],
                    false => respell(file, name, &longer)?,
                };
                edits.extend(default_flags().filter(|_| call.arguments.len() < count));
                Some(edits)
            })
        }
        Remedy::DefaultFlags => {
            report.fix(FixLevel::Safe, "Pass CUDA's default", || Some(default_flags()))
        }
        Remedy::ComputeType => report.fix(FixLevel::Unsafe, "Use a compute type", || {
            compute_type(file, call.argument?.single()?)
        }),
        Remedy::None => &mut report,
    };
    Some(())
}

fn cast<'p>(file: File<'p>, argument: Tokens<'p>, ty: &str) -> [Edit; 2] {
    let is_c = file.has_extension(&["c"]);
    let open = if is_c { format!("({ty})(") } else { format!("reinterpret_cast<{ty}>(") };
    [edits::insert_before(argument, open), edits::insert_after(argument, ")")]
}

/// Writes the CUDA name `cuda` in place of `token`, as this file should spell it.
fn respell<'p>(file: File<'p>, token: Token<'p>, cuda: &str) -> Option<Vec<Edit>> {
    let mut spelling = spell(file, cuda)?;
    spelling.edits.push(edits::replace(token, spelling.text));
    Some(spelling.edits)
}

fn compute_type<'p>(file: File<'p>, given: Token<'p>) -> Option<Vec<Edit>> {
    let hip = cuda_names::name_on_amd(file, given)?;
    let cuda = mismatches::compute_type(hip)?;
    match given.is(hip) {
        true => Some(vec![edits::replace(given, names::cuda(&cuda)?.hip_name()?)]),
        false => respell(file, given, &cuda),
    }
}
