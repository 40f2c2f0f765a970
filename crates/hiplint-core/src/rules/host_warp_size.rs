use hiplint_mappings::lanes::{TORCH_WIDTH_ON_HOST, Width};
use hiplint_project::{Build, Builds};
use hiplint_semantic::constant_contexts::{ConstantContext, constant_context, constant_use};
use hiplint_semantic::lanes::{Lanes, NativeWidth, WidthUse};

use super::native_width::query_on_host;
use super::{Checker, declare_rule};
use crate::{File, FixLevel, Severity};

declare_rule! {
    /// The device's warp size, read in host code.
    ///
    /// ## Why it matters
    /// One program runs on GPUs with 32 and with 64 lanes, and its host code is compiled once. No
    /// compile-time value can be right there:
    ///
    /// | On the host | Gives |
    /// |---|---|
    /// | `warpSize`, and the widths of hipCUB and rocPRIM | 64 in ROCm 6, and a compile error from 7.0 |
    /// | `C10_WARP_SIZE` | the same up to PyTorch 2.8; from 2.9 it asks the device, and is no constant |
    /// | a constant chosen by `__GFX9__` or another target's macro | its fallback, as the host pass defines none of them |
    ///
    /// Launches are then sized for a warp that the kernel does not have.
    ///
    /// ## Example
    /// ```cuda
    /// dim3 block(C10_WARP_SIZE, rows);
    /// ```
    ///
    /// ```cuda
    /// dim3 block(at::cuda::warp_size(), rows);
    /// ```
    ///
    /// ## Fix
    /// *Ask the device for its warp size* (unsafe) uses `at::cuda::warp_size()` in PyTorch code, and
    /// elsewhere adds a small function that queries the current device. A local `constexpr` becomes
    /// `const`. There is no fix where a constant is needed, as in a template argument.
    ///
    /// ## Not reported
    /// - The field `warpSize` of a device's properties, and the project's own variables of that name.
    /// - Functions that run on both sides, and code that AMD does not compile.
    "host-warp-size", check
}

fn check(checker: &mut Checker<'_>) {
    let lanes = checker.lanes.clone();
    lanes.native_width_uses().into_iter().for_each(|used| report(checker, &lanes, used));
}

fn report<'p>(checker: &mut Checker<'p>, lanes: &Lanes<'p>, used: WidthUse<'p>) {
    let token = used.token;
    let is_read = used.builds.contains(Build::AmdHost)
        && lanes.is_on_host(token)
        && constant_context(token) != Some(ConstantContext::Assertion);
    let Some((severity, outcome)) = is_read.then(|| outcome(lanes.file, &used)).flatten() else {
        return;
    };
    let message = format!("`{}` is read on the host, where {outcome}", token.text());
    let query = || {
        let mut edits = Vec::new();
        let is_width = |name| lanes.native_widths(name).any(|native| native.root.is(name.text()));
        query_on_host(lanes, token, &is_width, &mut edits).map(|()| edits)
    };
    let mut report = checker.report(severity, token, message);
    report.related(used.root, "It comes down to this");
    report.fix(FixLevel::Unsafe, "Ask the device for its warp size", query);
}

fn outcome(file: File<'_>, used: &WidthUse<'_>) -> Option<(Severity, String)> {
    let always = |value: i64| {
        let all = Builds::all(file.settings()) & Builds::AMD_DEVICE;
        let wrong = all - all.with_lanes(value as u32);
        let gpus = wrong.target_names();
        let outcome = format!("the warp size counts as {value} on every GPU: wrong for {gpus}");
        (!wrong.is_empty()).then_some((Severity::Warning, outcome))
    };
    match used.width {
        NativeWidth::PerTarget { on_host } => always(on_host),
        NativeWidth::Vendor(Width::Compiler) => always(64),
        NativeWidth::Vendor(Width::Torch) if constant_use(used.token).is_some() => {
            Some((Severity::Error, "it is no constant under ROCm".to_owned()))
        }
        NativeWidth::Vendor(Width::Torch) => {
            let first = TORCH_WIDTH_ON_HOST;
            let outcome = format!("PyTorch before {first} has no right value for it under ROCm");
            (file.project().torch() < first).then_some((Severity::Warning, outcome))
        }
        NativeWidth::Vendor(Width::Builtin | Width::Library) => {
            let outcome = "ROCm 7 rejects it, and ROCm 6 gives 64 on every GPU";
            Some((Severity::Error, outcome.to_owned()))
        }
    }
}
