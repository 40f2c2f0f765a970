//! Calls whose arguments HIP's function does not take.

use hiplint_mappings::{Version, names};
use hiplint_semantic::{cuda_names, symbols};
use hiplint_syntax::{ItemKind, Token, Tokens, VariableKind};

use super::report;
use super::values::declared_type;
use crate::rules::Checker;
use crate::{Edit, File, FixLevel, edits};

/// A project may call these by any prefix, such as `gpu`, and alias that for each vendor.
const ENDINGS: [&str; 23] = [
    "EventCreate",
    "FuncGetAttributes",
    "FuncSetAttribute",
    "FuncSetCacheConfig",
    "FuncSetSharedMemConfig",
    "GemmBatchedEx",
    "GemmEx",
    "GemmStridedBatchedEx",
    "GetErrorName",
    "GetErrorString",
    "GraphAddDependencies",
    "GraphExecUpdate",
    "GraphInstantiate",
    "HostAlloc",
    "HostGetDevicePointer",
    "LaunchKernel",
    "Malloc3DArray",
    "MallocHost",
    "MemAdvise",
    "MemPrefetchAsync",
    "MemcpyHtoD",
    "MemcpyHtoDAsync",
    "StreamGetCaptureInfo",
];

struct Call<'p> {
    name: Token<'p>,
    /// What AMD's compiler gets for the name.
    hip: &'p str,
    arguments: Vec<Tokens<'p>>,
}

pub(super) fn check(checker: &mut Checker<'_>) {
    let file = checker.file;
    let is_listed = |name: &&str| {
        let after_prefix = name.trim_start_matches(|c: char| c.is_ascii_lowercase());
        after_prefix.len() >= "GemmEx".len() && ENDINGS.binary_search(&after_prefix).is_ok()
    };
    for spelling in file.syntax().names().filter(is_listed) {
        let mut hip = None;
        for name in file.syntax().occurrences(spelling).filter(|name| !name.is_member()) {
            // With a conditional among them, the arguments cannot be counted.
            let is_plain =
                |list: &Tokens<'_>| !list.has("__VA_ARGS__") && !list.text().contains('#');
            let Some(list) = name.parenthesized().filter(is_plain) else {
                continue;
            };
            let arguments = list.arguments();
            // The runtime's form takes one argument, and is in most files.
            if spelling.contains("GetError") && arguments.len() < 2 {
                continue;
            }
            if let Some(hip) = *hip.get_or_insert_with(|| cuda_names::name_on_amd(file, name))
                && name.declared_item().is_none()
            {
                check_call(checker, &Call { name, hip, arguments });
            }
        }
    }
}

fn check_call<'p>(checker: &mut Checker<'p>, call: &Call<'p>) -> Option<()> {
    let file = checker.file;
    let is_rocm_6 = file.settings().rocm < Version::new(7, 0);
    // A cast does no harm, so a port has it whatever the release.
    let casts = is_rocm_6 || file.is_in_first_port();
    match (call.hip, &call.arguments[..]) {
        ("hipFuncGetAttributes", &[_, kernel])
        | (
            "hipFuncSetAttribute"
            | "hipFuncSetCacheConfig"
            | "hipFuncSetSharedMemConfig"
            | "hipLaunchKernel",
            &[kernel, _, ..],
        ) if is_typed_kernel(file, kernel) => {
            cast(checker, call, kernel, "const void*", "takes a kernel only as a `const void*`")
        }
        ("hipHostGetDevicePointer", &[pointer, ..]) if is_typed_out_pointer(file, pointer) => {
            cast(checker, call, pointer, "void**", "takes only a `void**`")
        }
        ("hipHostAlloc", &[pointer, ..]) if casts && is_typed_out_pointer(file, pointer) => {
            cast(checker, call, pointer, "void**", "takes only a `void**` in ROCm 6")
        }
        ("hipMemcpyHtoD" | "hipMemcpyHtoDAsync", &[_, source, ..])
            if casts && declared_type(file, source.single()?)?.has("const") =>
        {
            let fault = format!("`{}` takes no `const` source in ROCm 6", call.hip);
            let cast = || Some([edits::insert_before(source, "(void*)")]);
            report(checker, call.name, source, &fault)?.fix(
                FixLevel::Safe,
                "Cast to `void*`",
                cast,
            );
            Some(())
        }
        ("hipMallocHost", &[pointer, _, ref flags @ ..])
            if !flags.is_empty() || is_typed_out_pointer(file, pointer) =>
        {
            redirect(checker, call, "takes only a `void**` and a size", "hipHostMalloc")
        }
        ("hipGetErrorString", [_, _]) => {
            redirect(checker, call, "takes one argument", "hipDrvGetErrorString")
        }
        ("hipGetErrorName", [_, _]) => {
            redirect(checker, call, "takes one argument", "hipDrvGetErrorName")
        }
        // The driver's `cuEventCreate` takes flags, but has a counterpart of its own.
        ("hipEventCreate", [_, _]) => with_flags(checker, call, "takes no flags", None),
        ("hipGraphInstantiate", &[_, graph, ref flags @ ..]) if flags.len() < 2 => {
            let none = flags.is_empty().then(|| edits::insert_after(graph, ", 0"));
            with_flags(checker, call, "has only the form with five arguments", none)
        }
        ("hipMalloc3DArray", &[_, _, extent]) => {
            let flags = || Some([edits::insert_after(extent, ", 0")]);
            report(
                checker,
                call.name,
                call.name,
                "`hipMalloc3DArray` has no default for its flags",
            )?
            .fix(FixLevel::Safe, "Pass CUDA's default", flags);
            Some(())
        }
        ("hipGraphExecUpdate", [_, _, _]) => {
            without_fix(checker, call, "has only the form with four arguments")
        }
        ("hipMemAdvise", &[_, _, _, place]) | ("hipMemPrefetchAsync", &[_, _, place, ..])
            if call.arguments.len() == 5 || is_location(file, place) =>
        {
            without_fix(checker, call, "takes a device number, not CUDA 13's location")
        }
        ("hipGraphAddDependencies", [_, _, _, _, _]) => {
            without_fix(checker, call, "lacks CUDA 13's argument for edge data")
        }
        ("hipStreamGetCaptureInfo", [_, _, _, _, ..]) => {
            without_fix(checker, call, "takes three arguments at most")
        }
        (
            "hipblasGemmEx" | "hipblasGemmBatchedEx" | "hipblasGemmStridedBatchedEx",
            &[.., compute_type, _],
        ) if !is_rocm_6 => check_compute_type(checker, call, compute_type.single()?),
        _ => None,
    }
}

fn without_fix<'p>(checker: &mut Checker<'p>, call: &Call<'p>, fault: &str) -> Option<()> {
    report(checker, call.name, call.name, &format!("`{}` {fault}", call.hip)).map(drop)
}

fn cast<'p>(
    checker: &mut Checker<'p>,
    call: &Call<'p>,
    argument: Tokens<'p>,
    ty: &str,
    fault: &str,
) -> Option<()> {
    let is_c = checker.file.has_extension(&["c"]);
    let open = if is_c { format!("({ty})(") } else { format!("reinterpret_cast<{ty}>(") };
    let wrap = [edits::insert_before(argument, open), edits::insert_after(argument, ")")];
    report(
        checker,
        call.name,
        call.name.through(argument.last()?),
        &format!("`{}` {fault}", call.hip),
    )?
    .fix(FixLevel::Safe, format!("Cast to `{ty}`"), || Some(wrap));
    Some(())
}

/// Has the call go to HIP's `right`, which takes the same arguments.
fn redirect<'p>(
    checker: &mut Checker<'p>,
    call: &Call<'p>,
    fault: &str,
    right: &str,
) -> Option<()> {
    let (file, name) = (checker.file, call.name);
    let edit = || match name.is(call.hip) {
        true => Some(vec![edits::replace(name, right)]),
        false => crate::fix::names::redirection(file, name.text(), right),
    };
    report(checker, name, name, &format!("`{}` {fault}", call.hip))?.fix(
        FixLevel::Safe,
        format!("Use `{right}` on AMD"),
        edit,
    );
    Some(())
}

fn with_flags<'p>(
    checker: &mut Checker<'p>,
    call: &Call<'p>,
    fault: &str,
    flags: Option<Edit>,
) -> Option<()> {
    let (file, name) = (checker.file, call.name);
    let longer = format!("{}WithFlags", name.text());
    let rename = || match name.is(call.hip) {
        true => Some(vec![edits::replace(name, &longer)]),
        false => respell(file, name, &longer),
    };
    report(checker, name, name, &format!("`{}` {fault}", call.hip))?.fix(
        FixLevel::Safe,
        format!("Use `{longer}`"),
        || Some(rename()?.into_iter().chain(flags)),
    );
    Some(())
}

/// Writes the CUDA name `cuda` in place of `token`, as this file should spell it.
fn respell<'p>(file: File<'p>, token: Token<'p>, cuda: &str) -> Option<Vec<Edit>> {
    let mut spelling = crate::fix::names::spell(file, cuda)?;
    spelling.edits.push(edits::replace(token, spelling.text));
    Some(spelling.edits)
}

fn check_compute_type<'p>(
    checker: &mut Checker<'p>,
    call: &Call<'p>,
    given: Token<'p>,
) -> Option<()> {
    let file = checker.file;
    let hip = cuda_names::name_on_amd(file, given)?;
    let bits = hip.strip_prefix("HIP_R_").or(hip.strip_prefix("HIP_C_"))?;
    let cuda = format!("CUBLAS_COMPUTE_{bits}");
    let rename = || match given.is(hip) {
        true => Some(vec![edits::replace(given, names::cuda(&cuda)?.hip_name()?)]),
        false => respell(file, given, &cuda),
    };
    let fault = format!("`{}` takes a compute type here, not a data type", call.hip);
    report(checker, call.name, given, &fault)?.fix(FixLevel::Unsafe, "Use a compute type", rename);
    Some(())
}

/// Whether the argument is a function, or a pointer to one that has kept its type.
fn is_typed_kernel<'p>(file: File<'p>, argument: Tokens<'p>) -> bool {
    let Some(name) = plain_name(argument) else { return false };
    let Some(variable) = name.variable() else { return is_function(file, name) };
    let ty = variable.ty();
    let is_generic = |word: Token<'_>| {
        word.variable().is_some_and(|v| matches!(v.kind(), VariableKind::TemplateParameter(_)))
    };
    match variable.initializer().and_then(|value| plain_name(value.tokens())) {
        _ if ty.has("void") || ty.is_empty() => false,
        Some(value) if ty.has("auto") => value.variable().is_none() && is_function(file, value),
        _ => {
            ty.iter().any(is_generic)
                || matches!(variable.kind(), VariableKind::TemplateParameter(_))
        }
    }
}

fn is_function<'p>(file: File<'p>, name: Token<'p>) -> bool {
    let definitions = symbols::resolve(file, name);
    let is_one = |kind| matches!(kind, ItemKind::Function | ItemKind::Prototype);
    match definitions.first() {
        Some(_) => definitions.iter().all(|definition| is_one(definition.item.kind())),
        None => name.precedes("<"),
    }
}

/// The last word of `&a::b<c>`, if the tokens are no more than that.
fn plain_name(tokens: Tokens<'_>) -> Option<Token<'_>> {
    let mut words = tokens.outside_templates().skip_while(|token| token.is("&"));
    let is_part = |token: Token<'_>| token.is_identifier() || token.is("::");
    words.try_fold(None, |_, token| is_part(token).then_some(Some(token)))?
}

/// Whether the argument is `&p`, where `p` points to something other than `void`.
fn is_typed_out_pointer<'p>(file: File<'p>, argument: Tokens<'p>) -> bool {
    // In `&pointers[i]` the array has the type.
    let name = argument
        .top_level()
        .filter(|token| !token.is("["))
        .last()
        .filter(|_| argument.first().is_some_and(|first| first.is("&")));
    let ty = name.and_then(|name| declared_type(file, name));
    ty.is_some_and(|ty| ty.has("*") && !ty.has("void") && !ty.has("auto"))
}

fn is_location<'p>(file: File<'p>, argument: Tokens<'p>) -> bool {
    let ty = argument.single().and_then(|name| declared_type(file, name));
    ty.is_some_and(|ty| ty.iter().any(|word| word.text().ends_with("MemLocation")))
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_endings_are_sorted() {
        assert!(super::ENDINGS.is_sorted());
    }
}
