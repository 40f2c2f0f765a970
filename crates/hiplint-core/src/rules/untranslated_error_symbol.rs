use hiplint_semantic::cuda_names;
use hiplint_semantic::cuda_names::Resolution;

use super::cuda_names::{rename_title, report_missing, report_untranslated};
use super::{Checker, declare_rule};
use crate::fix::names;
use crate::{FixLevel, Route, Severity};

declare_rule! {
    /// A CUDA error code that reaches the HIP compiler under its CUDA name.
    ///
    /// ## Why it matters
    /// Translators and alias headers are lists that people keep by hand, and rare error codes are
    /// what they miss. PyTorch's map lacks over thirty of them, and sends more to names that HIP
    /// does not have. Swapping the prefix is not always right either: `cudaErrorCudartUnloading`
    /// is `hipErrorDeinitialized`.
    ///
    /// | Route | A code that HIP has | A code that HIP lacks |
    /// |---|---|---|
    /// | `torch` | error if the map lacks it; warning if only older PyTorch releases do | error |
    /// | `hipify` | fine | error |
    /// | `dual`, `hip` | error | error |
    /// | `cuda` | info | warning |
    ///
    /// An error becomes a warning in a branch that depends on a build option, and in a macro that
    /// nothing uses yet.
    ///
    /// A code that a macro pastes together, as `cudaError##name` does, is reported at the
    /// invocation. No translator sees it, so it is an error on `torch` and `hipify` too.
    ///
    /// ## Example
    /// ```cpp
    /// #include <hip/hip_runtime.h>
    /// bool is_unloading(hipError_t code) { return code == cudaErrorCudartUnloading; }
    /// ```
    ///
    /// ```cpp
    /// #include <hip/hip_runtime.h>
    /// bool is_unloading(hipError_t code) { return code == hipErrorDeinitialized; }
    /// ```
    ///
    /// ## Fix
    /// On `torch`, `hipify` and `dual` the safe fix keeps the CUDA build. It adds the name to a
    /// vendored map, or else adds an alias for AMD, in the project's alias header if it has one.
    /// On `hip` it renames the code, which is safe except in a `.cu` or `.cuh` file. On `cuda` the
    /// rename is manual, since it ends the CUDA build. A code that HIP lacks has no fix.
    ///
    /// ## Not reported
    /// - Codes that the project declares or aliases itself.
    /// - Branches that AMD does not compile, and macros that only such branches use.
    /// - Comments and strings.
    "untranslated-error-symbol", check, once per Name
}

fn check(checker: &mut Checker<'_>) {
    let file = checker.file;
    let uses = cuda_names::cuda_uses(file, &|symbol| {
        symbol.is_error_code() && cuda_names::resolution(file, symbol) != Resolution::Fine
    });
    let (missing, renamed): (Vec<_>, Vec<_>) =
        uses.into_iter().partition(|used| used.symbol.hip().is_none());
    report_missing(checker, &missing, |_| true);
    if file.route() == Route::Cuda {
        for used in renamed.into_iter().filter(|used| used.presence.on_amd()) {
            let (cuda, hip) = (used.symbol.text, used.symbol.hip().unwrap_or_default());
            checker.report(Severity::Info, used, format!("`{cuda}` is `{hip}` in HIP")).fix(
                FixLevel::Manual,
                rename_title(used.symbol),
                || Some(names::rename(used)),
            );
        }
    } else if !renamed.is_empty() && file.unreached_by_torch().is_none() {
        report_untranslated(checker, &renamed);
    }
}
