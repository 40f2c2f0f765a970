use hiplint_mappings::errors::{self, Api};
use hiplint_semantic::error_codes::{self, Code, NumericTest};

use super::{Checker, declare_rule};
use crate::fix::error_names::Speller;
use crate::{FixLevel, Severity, edits};

declare_rule! {
    /// An error code that is compared with a bare number.
    ///
    /// ## Why it matters
    /// A translator renames `cudaErrorInvalidTexture`, but not 18, and HIP numbers that error 912.
    /// Most numbers do agree, but 61 of CUDA's codes have no counterpart at all, and only a name
    /// makes the compiler say so. NVIDIA has also renumbered its codes: an illegal address was 77
    /// before CUDA 10.1, and is 700 now.
    ///
    /// A code is known by its type, or by what flows into an integer: from an assignment, a
    /// function's result, or every call of a helper. The number may be any constant of integer type.
    ///
    /// In code for HIP alone, the number of one of HIP's codes is a matter of style, and only an
    /// info. CUDA's number for an error that HIP numbers otherwise is still a warning there.
    ///
    /// ## Example
    /// ```cpp
    /// if (cudaDeviceSynchronize() == 700) dump_state();
    /// ```
    ///
    /// ```cpp
    /// if (cudaDeviceSynchronize() == cudaErrorIllegalAddress) dump_state();
    /// ```
    ///
    /// ## Fix
    /// It names the code, in `==`, `!=` and `case`. That is safe where every build of the file has
    /// the name, and the value is a code for certain. There is none where HIP lacks the code, or
    /// for a range such as `code >= 700`.
    ///
    /// ## Not reported
    /// - A comparison with 0, which means success in every API.
    /// - An integer that may have been given something else since it held a code.
    /// - Code that is compiled only for NVIDIA.
    "error-code-number", check
}

fn check(checker: &mut Checker<'_>) {
    let mut speller = Speller::default();
    for test in error_codes::numeric_tests(checker.file) {
        report(checker, &mut speller, test);
    }
}

fn report<'p>(checker: &mut Checker<'p>, speller: &mut Speller<'p>, test: NumericTest<'p>) {
    let NumericTest { written, number, code: Code { api, is_certain }, is_range } = test;
    const ORDER: &str = "This test depends on the order of the codes, and HIP renumbers some";
    let leftover = (api == Api::Hip).then(|| errors::renumbered(number)).flatten();
    let code = errors::by_number(api, number).filter(|_| !is_range && leftover.is_none());
    let is_style = api == Api::Hip && code.is_some();
    let message = match code.map(|code| (code.name, code.on_hip())) {
        _ if is_range => ORDER.to_owned(),
        _ if let Some((cuda, hip)) = leftover => {
            let here = errors::by_number(api, number);
            let here = here.map_or("no error".to_owned(), |code| format!("`{}`", code.name));
            format!(
                "{number} is CUDA's `{}`, which HIP numbers {}; in HIP, {number} is {here}",
                cuda.name, hip.number
            )
        }
        Some((name, _)) if is_style => format!("{number} is `{name}`, which is clearer by name"),
        None => format!(
            "No `{}` has the number {number} today, so this test is out of date",
            api.type_name()
        ),
        Some((name, None)) => format!("{number} is `{name}`, which AMD GPUs never return"),
        Some((name, Some(hip))) if hip.number != number => {
            format!("{number} is `{name}`, but on AMD GPUs that error is {}", hip.number)
        }
        Some((name, Some(_))) => format!(
            "{number} is `{name}`, and only the name is sure to mean the same on every platform"
        ),
    };
    let file = checker.file;
    let code = code.filter(|_| checker.wants(FixLevel::Safe));
    let severity = if is_style { Severity::Info } else { Severity::Warning };
    let mut report = checker.report(severity, written, message);
    if let Some((name, level)) =
        code.and_then(|code| speller.spell(file, code.name, written.first_token()))
    {
        let edit = edits::replace(written, name.text);
        let level = if is_certain { level } else { level.max(FixLevel::Unsafe) };
        report.fix(level, format!("Write `{}`", name.text), || {
            Some(name.edits.into_iter().chain([edit]))
        });
    }
}
