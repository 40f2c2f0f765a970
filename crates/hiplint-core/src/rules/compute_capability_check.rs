use hiplint_mappings::targets::Target;
use hiplint_project::Build;
use hiplint_semantic::capability::{self, is_bound, truth, widest_test};
use hiplint_syntax::Node;

use super::{Checker, declare_rule};
use crate::Severity;

declare_rule! {
    /// A decision on the compute capability, which on AMD is the number of the `gfx` target.
    ///
    /// ## Why it matters
    /// HIP fills `major` and `minor` from the target's name: gfx90a is 9.0, gfx942 is 9.4 and gfx1100
    /// is 11.0. So `major >= 9` holds on all of them, and takes an MI200 for a Hopper. Code for fp8,
    /// clusters or large shared memory is then chosen on a GPU that lacks them.
    ///
    /// A bound is only an info where it gives each of your `targets` the answer that suits its number
    /// formats. `major >= 8` does so for the default ones, which all have bfloat16. It is still wrong
    /// if it stands for something else of that generation, such as TF32 or asynchronous copies.
    ///
    /// ## Example
    /// ```cpp
    /// bool use_fp8 = properties.major >= 9;
    /// ```
    /// Write:
    /// ```cpp
    /// #ifdef __HIP_PLATFORM_AMD__
    /// bool use_fp8 = strncmp(properties.gcnArchName, "gfx942", 6) == 0;
    /// #else
    /// bool use_fp8 = properties.major >= 9;
    /// #endif
    /// ```
    ///
    /// ## Fix
    /// There is none: only you know which AMD GPUs have the feature.
    ///
    /// ## Not reported
    /// Printing the numbers, a minimum that every NVIDIA GPU since Pascal meets, branches that AMD
    /// skips, and functions that also read `gcnArchName` or test the platform.
    "compute-capability-check", check
}

fn check(checker: &mut Checker<'_>) {
    for tests in capability::decisions(checker.file) {
        report(checker, &tests);
    }
}

/// Reports the decisions of one clause, at the first of them.
fn report<'p>(checker: &mut Checker<'p>, tests: &[Node<'p>]) {
    let file = checker.file;
    let Some(&first) = file.settings().targets.first() else { return };
    if !file.presence(tests[0]).may.contains(Build::AmdHost) {
        return;
    }
    let mut wholes: Vec<_> = tests.iter().map(|&test| widest_test(file, test)).collect();
    wholes.dedup();
    let is_misjudged = |target: &&Target| {
        let differs = |&test| {
            truth(file, test, target.version()) != truth(file, test, target.peer_capability)
        };
        wholes.iter().any(differs)
    };
    let misjudged = file.settings().targets.iter().copied().find(is_misjudged);
    let target = misjudged.unwrap_or(first);
    let (name, (major, minor)) = (target.name, target.version());
    let message = format!(
        "AMD GPUs give their `gfx` number as the compute capability, so this test takes {name} \
         for an NVIDIA GPU of {major}.{minor}"
    );
    if misjudged.is_none() && wholes.iter().all(|&test| is_bound(file, test)) {
        let message = format!("{message}. That is right if it asks about a number format");
        checker.report(Severity::Info, tests[0], message);
    } else {
        checker.report(Severity::Warning, tests[0], message);
    }
}
