use hiplint_project::{Build, Builds};
use hiplint_semantic::shared_memory::{self, Request};
use hiplint_syntax::{Item, Token};

use super::{Checker, declare_rule};
use crate::Severity;

declare_rule! {
    /// More shared memory than a block can have on an AMD GPU.
    ///
    /// ## Why it matters
    /// A block has 64 KiB on most AMD GPUs, 160 KiB on gfx950 and 320 KiB on gfx1250. Unlike on NVIDIA,
    /// a kernel cannot opt in to more. Static arrays above the limit fail the build. A dynamic size
    /// above it makes `hipFuncSetAttribute` or the launch return an error.
    ///
    /// It is a warning where an `if` or a `switch` may keep AMD GPUs from the request.
    ///
    /// ## Example
    /// ```cpp
    /// cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, 96 * 1024);
    /// ```
    /// Ask the device, and size the tiles to fit:
    /// ```cpp
    /// int limit;
    /// cudaDeviceGetAttribute(&limit, cudaDevAttrMaxSharedMemoryPerBlockOptin, device);
    /// ```
    ///
    /// ## Fix
    /// There is none, as the kernel has to work in less.
    ///
    /// ## Not reported
    /// Sizes that depend on a template argument or a run-time value, and requests in a
    /// function that asks the device for its limit.
    "shared-memory-limit", check
}

fn check(checker: &mut Checker<'_>) {
    for request in shared_memory::requests(checker.file) {
        check_request(checker, request);
    }
    for function in shared_memory::declaring_functions(checker.file) {
        check_arrays(checker, function);
    }
}

/// The GPUs that have less than `bytes` gives for them, and the end of a message that says so.
fn exceeded(builds: Builds, bytes: impl Fn(Build) -> Option<i64>) -> Option<(Builds, String)> {
    let sizes =
        builds.targets().filter_map(|target| Some((target, bytes(Build::AmdDevice(target))?)));
    let over: Vec<_> =
        sizes.filter(|&(target, size)| size > target.shared_memory_bytes.into()).collect();
    let &(target, size) = over.first()?;
    let alike =
        over.iter().filter(|(other, _)| other.shared_memory_bytes == target.shared_memory_bytes);
    let builds: Builds = alike.map(|&(target, _)| Build::AmdDevice(target)).collect();
    let amount =
        if size % 1024 == 0 { format!("{} KiB", size / 1024) } else { format!("{size} bytes") };
    let (limit, names) = (target.shared_memory_bytes / 1024, builds.target_names());
    Some((builds, format!("{amount} of shared memory, and a block has {limit} KiB on {names}")))
}

fn check_request<'p>(checker: &mut Checker<'p>, request: Request<'p>) {
    let builds = Builds::all(checker.file.settings());
    let Some((_, excess)) = exceeded(builds, |_| Some(request.bytes)) else { return };
    let severity = if request.is_conditional { Severity::Warning } else { Severity::Error };
    checker.report(severity, request.size, format!("This asks for {excess}"));
}

fn check_arrays<'p>(checker: &mut Checker<'p>, function: Item<'p>) {
    let (file, arrays) = (checker.file, shared_memory::static_arrays(function));
    let sizes = |build| {
        let present = arrays.iter().filter(move |it| file.presence(it.name()).sure.contains(build));
        present.filter_map(move |&it| Some((it, shared_memory::bytes(file, it, build)?)))
    };
    let total = |build| sizes(build).try_fold(0i64, |sum, (_, size)| sum.checked_add(size));
    let Some((builds, excess)) = exceeded(Builds::all(file.settings()), total) else { return };
    let counted: Vec<_> = builds.iter().take(1).flat_map(sizes).collect();
    let Some(&(largest, _)) = counted.iter().rev().max_by_key(|&&(_, size)| size) else { return };
    let name = function.name().map_or("", Token::text);
    let mut report =
        checker.report(Severity::Error, largest.name(), format!("`{name}` declares {excess}"));
    for (array, size) in counted {
        report.related(array.name(), format!("This array takes {size} bytes"));
    }
}
