use hiplint_semantic::error_codes::{self, Clash, Clashes, Label};
use hiplint_syntax::{Item, ItemKind, Located, Statement, Token, limits};

use super::{Checker, declare_rule};
use crate::{Edit, FixLevel, Route, Severity, edits};

declare_rule! {
    /// `case` labels or overloads that become duplicates on HIP.
    ///
    /// ## Why it matters
    /// HIP has fewer error codes than CUDA, and one type for them. The HIP build fails where:
    ///
    /// - an alias header points two CUDA codes at one HIP code, and a `switch` lists both;
    /// - a `switch` lists two of HIP's names for one value, such as `hipErrorOutOfMemory` and
    ///   `hipErrorMemoryAllocation`;
    /// - a function is overloaded, or a template specialised, for both `cudaError_t` and
    ///   `CUresult`, which both become `hipError_t`.
    ///
    /// It is a warning where macros that the build sets may keep the two apart.
    ///
    /// ## Example
    /// ```cpp
    /// void check(cudaError_t code) { if (code) die(code); }
    /// void check(CUresult code) { if (code) die(code); }
    /// ```
    ///
    /// ```cpp
    /// void check(cudaError_t code) { if (code) die(code); }
    /// void check_driver(CUresult code) { if (code) die(code); }
    /// ```
    ///
    /// ## Fix
    /// Where two labels lead to the same statement, a safe fix removes one, or keeps it for NVIDIA
    /// alone. Of two overloads that only look up the error's name or text, an unsafe fix leaves the
    /// second out on AMD. Otherwise you have to choose which of the two AMD keeps.
    ///
    /// ## Not reported
    /// - Labels or overloads that `#if` keeps apart.
    /// - Overloads for the status types of libraries, which stay distinct.
    "error-code-clash", check
}

fn check(checker: &mut Checker<'_>) {
    let Clashes { labels, overloads } = error_codes::clashes(checker.file);
    for clash in labels {
        report_label(checker, &clash);
    }
    for Clash { first, second, is_sure } in overloads {
        report_overload(checker, second, first, severity(is_sure));
    }
}

fn severity(is_sure: bool) -> Severity {
    if is_sure { Severity::Error } else { Severity::Warning }
}

fn report_label<'p>(checker: &mut Checker<'p>, clash: &Clash<Label<'p>>) {
    let (file, rival, label) = (checker.file, clash.first, clash.second);
    let Label { name, statement, code, .. } = label;
    let (own, other) = (name.text(), rival.name.text());
    let value = if label.alias.or(rival.alias).is_some() {
        format!("`{}`", code.name)
    } else {
        code.number.to_string()
    };
    let message = format!(
        "`{own}` and `{other}` are both {value} on AMD GPUs, so the HIP build fails on a duplicate `case`"
    );
    let mut report = checker.report(severity(clash.is_sure), name, message);
    report.related(rival.name, "The other label");
    for alias in [rival.alias, label.alias].into_iter().flatten().filter_map(Item::name) {
        report.related(alias, format!("`{}` is mapped here", alias.text()));
    }
    let is_one_value =
        own.starts_with("hip") && other.starts_with("hip") || file.route() == Route::Hip;
    let title = if is_one_value {
        "Remove the duplicate label"
    } else {
        "Keep one of the labels for NVIDIA alone"
    };
    report.fix(FixLevel::Safe, title, || drop_one(rival.statement, statement, is_one_value));
}

/// Fixes two labels that have only other labels between them.
fn drop_one<'p>(
    first: Statement<'p>,
    second: Statement<'p>,
    is_one_value: bool,
) -> Option<Vec<Edit>> {
    let run = first.tokens().last()?.through(second.tokens().first()?);
    let is_label = |token: Token<'_>| token.is_identifier() || token.is(":") || token.is("::");
    if run.len() > limits::LABEL_TOKENS || !run.iter().all(is_label) || run.text().contains('#') {
        return None;
    }
    let removal = edits::remove(first);
    if is_one_value {
        return Some(vec![removal]);
    }
    let lines = &first.source().text()[removal.location.span];
    let fenced = format!("#ifndef __HIP_PLATFORM_AMD__\n{lines}#endif\n");
    lines.ends_with(['\n', '\r']).then(|| vec![Edit { text: fenced, ..removal }])
}

fn report_overload<'p>(
    checker: &mut Checker<'p>,
    item: Item<'p>,
    rival: Item<'p>,
    severity: Severity,
) {
    let Some((name, first)) = item.name().zip(rival.name()) else { return };
    let what = if item.kind() == ItemKind::Type { "specialisations" } else { "overloads" };
    let message = format!(
        "These two {what} of `{}` are one on AMD GPUs, where runtime and driver errors are both `hipError_t`, so the HIP build fails",
        name.text()
    );
    let file = checker.file;
    let mut report = checker.report(severity, name, message);
    report.related(first, "The other one").fix(
        FixLevel::Unsafe,
        "Leave this one out on AMD",
        || {
            let gives_name = |function| Some(error_codes::only_getter(file, function)?.gives_name);
            let are_alike = gives_name(item).is_some_and(|own| gives_name(rival) == Some(own));
            are_alike.then(|| {
                edits::surround_with_lines(item, "#ifndef __HIP_PLATFORM_AMD__\n", "#endif\n")
            })
        },
    );
}
