//! Macros that do on HIP what a CUDA name does, for names that HIP lacks.

/// What follows `#define NAME`.
pub fn definition(name: &str) -> Option<String> {
    let extreme = |which: &str, ty: &str| {
        format!("(a, b) __builtin_elementwise_{which}(({ty})(a), ({ty})(b))")
    };
    // An empty scope is the whole system.
    let wrapping = |which: &str| {
        format!("(at, limit) __builtin_amdgcn_atomic_{which}32(at, limit, __ATOMIC_RELAXED, \"\")")
    };
    Some(match name {
        "CUDART_CB" | "CUDA_CB" | "__grid_constant__" | "__inline_hint__" | "__nv_pure__" => {
            String::new()
        }
        "__maxnreg__" => "(count)".to_owned(),
        "__trap" => " __builtin_trap".to_owned(),
        "__brkpt" => " __builtin_debugtrap".to_owned(),
        "__tanhf" => " tanhf".to_owned(),
        "__float2bfloat16_rn" => " __float2bfloat16".to_owned(),
        "umin" | "umax" => extreme(&name[1..], "unsigned"),
        "llmin" | "llmax" => extreme(&name[2..], "long long"),
        "ullmin" | "ullmax" => extreme(&name[3..], "unsigned long long"),
        "atomicInc_system" => wrapping("inc"),
        "atomicDec_system" => wrapping("dec"),
        _ => format!(" {}", name.strip_suffix("_block").filter(|_| name.starts_with("atomic"))?),
    })
}
