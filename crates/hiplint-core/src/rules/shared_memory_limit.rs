use hiplint_project::{Build, Builds};
use hiplint_semantic::{constants, types};
use hiplint_syntax::{
    Declaration, Derivation, Item, ItemKind, Node, Role, StatementKind, Token, Variable,
};

use super::{Checker, declare_rule};
use crate::{File, Severity};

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

const OPT_INS: [&str; 4] = [
    "cudaFuncAttributeMaxDynamicSharedMemorySize",
    "hipFuncAttributeMaxDynamicSharedMemorySize",
    "CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES",
    "HIP_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES",
];

/// Parts of the names of the properties and attributes that give the device's limit.
const QUERIES: [&str; 4] =
    ["MemPerBlock", "MemPerMultiprocessor", "SharedMemoryPer", "SHARED_MEMORY_PER"];

fn check(checker: &mut Checker<'_>) {
    let syntax = checker.file.syntax();
    let opt_ins = OPT_INS.iter().flat_map(|name| syntax.occurrences(name)).filter_map(|name| {
        let (call, position) = name.node()?.as_argument()?;
        call.argument(position + 1)
    });
    let launches = syntax.launches().filter_map(|launch| {
        let size = *launch.configuration.arguments().get(2)?;
        let is_none = size.single().is_some_and(|token| token.is("0"));
        size.first().filter(|_| !is_none).and(launch.kernel())?.call()?.configuration()?.argument(2)
    });
    let macros =
        syntax.occurrences("hipLaunchKernelGGL").filter_map(|name| name.call()?.argument(3));
    let mut queries = None;
    for size in opt_ins.chain(launches).chain(macros) {
        let asks_the_device =
            |name: &&str| name.len() > 16 && QUERIES.iter().any(|part| name.contains(part));
        let queries: &Vec<_> =
            queries.get_or_insert_with(|| syntax.names().filter(asks_the_device).collect());
        check_request(checker, size, queries);
    }
    let mut functions: Vec<_> = syntax.occurrences("__shared__").filter_map(Token::item).collect();
    functions.dedup();
    for function in functions.into_iter().filter(|item| item.kind() == ItemKind::Function) {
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

fn check_request<'p>(checker: &mut Checker<'p>, size: Node<'p>, queries: &[&str]) {
    let file = checker.file;
    if !file.presence(size).may.contains(Build::AmdHost) {
        return;
    }
    let Some(bytes) = constants::constant(file, size, Build::AmdHost) else { return };
    let Some((_, excess)) = exceeded(Builds::all(file.settings()), |_| Some(bytes)) else { return };
    let mut around = size.clause().statement().into_iter().flat_map(|it| it.ancestors());
    let is_conditional =
        around.any(|it| matches!(it.kind(), StatementKind::If | StatementKind::Switch));
    let function = size.clause().item().tokens();
    if queries.iter().any(|query| function.occurrences(query).next().is_some()) {
        return;
    }
    let severity = if is_conditional { Severity::Warning } else { Severity::Error };
    checker.report(severity, size, format!("This asks for {excess}"));
}

fn check_arrays<'p>(checker: &mut Checker<'p>, function: Item<'p>) {
    let file = checker.file;
    let is_static_array = |declared: Declaration<'_>| {
        declared.is_array()
            && declared.has_specifier("__shared__")
            && !declared.has_specifier("extern")
    };
    let arrays: Vec<_> =
        function.variables().filter(|it| it.declaration().is_some_and(is_static_array)).collect();
    let sizes = |build| {
        // Arrays in the arms of an `if constexpr` do not exist together.
        let present = arrays.iter().filter(move |it| file.presence(it.name()).sure.contains(build));
        let is_optional = |array: &&Variable<'p>| {
            let mut around = array.name().statement().into_iter().flat_map(|it| it.ancestors());
            around.any(|it| it.kind() == StatementKind::If)
        };
        present
            .filter(move |it| !is_optional(it))
            .filter_map(move |&it| Some((it, bytes(file, it, build)?)))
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

fn bytes<'p>(file: File<'p>, array: Variable<'p>, build: Build) -> Option<i64> {
    let declared = array.declaration()?;
    let mut bounds = declared.shape().iter().map_while(|step| match step {
        Derivation::Array(bound) => Some(bound.first().and_then(Token::clause)),
        _ => None,
    });
    let ty = types::of_variable(file, array, build);
    let element = bounds.clone().try_fold(&ty, |ty, _| ty.element())?;
    bounds.try_fold(i64::try_from(element.bytes()?).ok()?, |size, bound| {
        let bound = bound.filter(|bound| bound.role() == Role::ArrayBound)?;
        size.checked_mul(constants::constant(file, bound.root()?, build)?)
    })
}
