use super::native_width::NativeFixes;
use super::{Checker, declare_rule, native_width};
use crate::{FixLevel, Severity};

declare_rule! {
    /// A 64 that stands for the warp of every AMD GPU.
    ///
    /// ## Why it matters
    /// Only gfx8 and gfx9 have 64 lanes. Radeon GPUs (gfx10, gfx11, gfx12) have 32, and so has
    /// gfx1250. A constant that is 64 whenever the platform is AMD compiles for them, and its
    /// reductions and lane indices are then wrong. So is a 64 in the `#else` of a list of Radeon
    /// targets, as soon as one is missing from the list.
    ///
    /// ## Example
    /// ```cuda
    /// #ifdef USE_ROCM
    /// #define WARP_SIZE 64
    /// #else
    /// #define WARP_SIZE 32
    /// #endif
    /// ```
    ///
    /// ```cuda
    /// #if defined(__GFX8__) || defined(__GFX9__)
    /// #define WARP_SIZE 64
    /// #else
    /// #define WARP_SIZE 32
    /// #endif
    /// ```
    ///
    /// ## Fix
    /// *Use the native warp width* (unsafe) makes the constant follow the target, with
    /// `C10_WARP_SIZE` in PyTorch code. Such a value is only right on the device, so its uses on the
    /// host become queries. There is no fix if the host needs a constant.
    ///
    /// ## Not reported
    /// - A value that an architecture test or a setting of the build chooses.
    /// - Code under a test of the width, and projects whose `targets` all have 64 lanes.
    "assumed-wave64", check
}

fn check(checker: &mut Checker<'_>) {
    native_width::check_fixed_width(checker, 64);
    for (constant, unlisted) in checker.lanes.incomplete_lists() {
        let at = constant.value().unwrap_or(constant.tokens());
        let fix = checker
            .wants(FixLevel::Unsafe)
            .then(|| NativeFixes::new(&checker.lanes, 64).fix(constant));
        let message = native_width::fixes_width(constant, 64, unlisted);
        checker.report(Severity::Warning, at, message).shared_fix(fix.flatten());
    }
}
