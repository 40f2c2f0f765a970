use hiplint_mappings::lanes::{TORCH_WIDTH_ON_HOST, Width};

use super::native_width::mend_on_host;
use super::{Checker, declare_rule};
use crate::facts::warp::{ConstantContext, NativeWidth, WidthUse, constant_context, constant_use};
use crate::facts::{Build, Builds};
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
    let warps = checker.warps.clone();
    for used in warps.native_width_uses().iter().filter(|used| used.builds.contains(Build::AmdHost))
    {
        let token = used.token;
        if !warps.is_on_host(token) || constant_context(token) == Some(ConstantContext::Assertion) {
            continue;
        }
        let Some((severity, outcome)) = outcome(checker.file, used) else { continue };
        let mut report = checker.report(
            severity,
            token,
            format!("`{}` is read on the host, where {outcome}", token.text()),
        );
        if used.root != token {
            report.related(used.root, "It comes down to this");
        }
        report.fix(FixLevel::Unsafe, "Ask the device for its warp size", || {
            let mut edits = Vec::new();
            let is_width =
                |name| warps.native_widths(name).any(|native| native.root.is(name.text()));
            mend_on_host(&warps, token, &is_width, &mut edits).map(|()| edits)
        });
    }
}

fn outcome(file: File<'_>, used: &WidthUse<'_>) -> Option<(Severity, String)> {
    let always = |value: i64| {
        let all = Builds::all(file.settings());
        let wrong: Builds =
            all.targets().filter(|t| i64::from(t.lanes) != value).map(Build::AmdDevice).collect();
        let gpus = wrong.target_names();
        (!wrong.is_empty()).then(|| {
            (
                Severity::Warning,
                format!("the warp size counts as {value} on every GPU: wrong for {gpus}"),
            )
        })
    };
    match used.width {
        NativeWidth::PerTarget { on_host } => always(on_host),
        NativeWidth::Vendor(Width::Compiler) => always(64),
        NativeWidth::Vendor(Width::Torch) if constant_use(used.token).is_some() => {
            Some((Severity::Error, "it is no constant under ROCm".to_owned()))
        }
        NativeWidth::Vendor(Width::Torch) => (file.project().torch() < TORCH_WIDTH_ON_HOST).then(|| {
            (Severity::Warning, format!("ROCm builds of PyTorch before {TORCH_WIDTH_ON_HOST} have no right value for it"))
        }),
        NativeWidth::Vendor(Width::Builtin | Width::Library) => {
            Some((Severity::Error, "ROCm 7 rejects it, and ROCm 6 gives 64 on every GPU".to_owned()))
        }
    }
}
