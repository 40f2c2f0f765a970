//! Which stand-ins and includes `port` writes. `cargo xtask e2e stand-ins` shows their values.

use hiplint_core::Ported;

use crate::port::{SETUP_PY, has, port, port_with, text};
use crate::project;

const HEADER: &str = "hiplint_stand_ins.h";
const DOT: &str = "__device__ int dot(int a) { return __dp4a(a, a, 0); }\n";
const REDUCE: &str = "#include <cooperative_groups/reduce.h>
namespace cg = cooperative_groups;
__device__ int sum(cg::thread_block_tile<32> tile, int v) { return cg::reduce(tile, v, cg::plus<int>()); }
";

#[track_caller]
fn lacks(text: &str, parts: &[&str]) {
    parts.iter().for_each(|part| assert!(!text.contains(part), "`{part}` is in:\n{text}"));
}

#[track_caller]
fn done(ported: Ported) -> Ported {
    assert_eq!(ported.remaining, []);
    ported
}

#[test]
fn the_header_has_what_is_used_and_grows_around_edits() {
    let ported = done(port(&[("src/a.cu", DOT), ("src/plain.cu", "int a;\n")]));
    let path = format!("src/{HEADER}");
    has(&text(&ported, "src/a.cu"), &["#include \"hiplint_stand_ins.h\"\n", "__dp4a(a, a, 0)"]);
    lacks(&text(&ported, "src/plain.cu"), &[HEADER]);
    lacks(&text(&ported, &path), &["__vadd4", "__trap"]);

    let edited =
        text(&ported, &path).replace("unsigned sum = start;", "unsigned sum = start; // Mine");
    let more = "__device__ unsigned add(unsigned a) { if (!a) __trap(); return __vadd4(a, a); }\n";
    let changes = [(path.as_str().into(), Some(edited.into())), ("b.cu".into(), Some(more.into()))];
    let ported = done(port_with(&ported.project.with_changes(changes), None));
    has(&text(&ported, "b.cu"), &["#include \"src/hiplint_stand_ins.h\"\n"]);
    lacks(&text(&ported, "b.cu"), &["#define"]);
    has(&text(&ported, &path), &["// Mine", "unsigned __vadd4(", "#define __trap"]);
    assert_eq!(text(&ported, &path).matches("unsigned each(").count(), 1);
}

#[test]
fn nothing_is_supplied_that_the_project_has_or_amd_skips() {
    let own = format!("__device__ int __dp4a(int a, int b, int c) {{ return c; }}\n{DOT}");
    let fenced = format!("#ifndef __HIP_PLATFORM_AMD__\n{DOT}#endif\n");
    let floats = "#include <cuda_fp16.h>\n__device__ void add(float* at, __half h) { atomicAdd(at, 1.0f); }\n";
    for source in [&own, &fenced, floats] {
        assert!(done(port(&[("a.cu", source)])).project.file(HEADER).is_none(), "{source}");
    }
    let ported = done(port(&[(HEADER, "// mine\n"), ("a.cu", DOT)]));
    assert_eq!(text(&ported, HEADER), "// mine\n");
    has(&text(&ported, "a.cu"), &["hiplint_stand_ins_2.h"]);
}

#[test]
fn a_template_gets_the_overloads_for_its_users_types() {
    let add = "template <class T> __device__ void add(T* at, T v) { atomicAdd(at, v); }\n";
    let user = "#include <cuda_bf16.h>\n#include \"add.cuh\"\n__global__ void k(__nv_bfloat16* v) { add(v, v[1]); }\n";
    let ported = done(port(&[("add.cuh", add), ("a.cu", user)]));
    has(&text(&ported, "add.cuh"), &[HEADER]);
    has(&text(&ported, HEADER), &["__hip_bfloat16 atomicAdd("]);
    lacks(&text(&ported, HEADER), &["__half", "float4"]);
    let native = format!("#include <hip/hip_runtime.h>\n{add}__half h;\n");
    assert_eq!(port(&[("a.hip", &native)]).changes, []);
}

#[test]
fn no_include_is_written_that_rocm_lacks() {
    let source = text(&done(port(&[("k.cu", REDUCE)])), "k.cu");
    has(&source, &["<hip/hip_cooperative_groups.h>", HEADER]);
    lacks(&source, &["reduce.h"]);
    let source = text(&done(port(&[SETUP_PY, ("k.cu", REDUCE)])), "k.cu");
    has(&source, &["#ifndef USE_ROCM\n#include <cooperative_groups/reduce.h>\n#endif\n", HEADER]);

    let source = text(&done(port(&[("k.cu", "#include <mma.h>\nhalf h;\n")])), "k.cu");
    has(&source, &["<hip/hip_fp16.h>"]);
    lacks(&source, &["mma.h", "bf16"]);
    let user = "#include \"all.h\"\ncuda::atomic<int> count;\n";
    let ported = port(&[("all.h", "#include <cuda/atomic>\n"), ("k.cu", user)]);
    has(&text(&ported, "all.h"), &["<cuda/atomic>"]);
    assert_ne!(ported.remaining, []);
}

#[test]
fn what_hipcub_lacks_keeps_its_name_and_is_reported() {
    let source = "#include <cub/cub.cuh>\ncub::ScanTileState<cub::NullType> state;\nint device = cub::CurrentDevice();\n";
    for compat_header in [None, Some("gpu.h")] {
        let ported = port_with(&project(&[("k.cu", source)]), compat_header);
        has(&text(&ported, "k.cu"), &["\ncub::ScanTileState<"]);
        let messages: Vec<_> = ported.remaining.iter().map(|finding| &finding.message).collect();
        assert!(
            matches!(messages[..], [only] if only.contains("`cub::ScanTileState`")),
            "{messages:?}"
        );
    }
}

#[test]
fn hipblas_is_given_cudas_types_where_calls_need_them() {
    let blas = |call: &str| {
        let user = format!("#include \"blas.h\"\nvoid f() {{ {call}; }}\n");
        text(&done(port(&[("blas.h", "#include <cublas_v2.h>\n"), ("k.cu", &user)])), "blas.h")
    };
    let include = "#include <hipblas/hipblas.h>\n";
    assert_eq!(blas("cublasSdot(h, n, x, 1, y, 1, r)"), include);
    assert_eq!(
        blas("cublasCdotu(h, n, x, 1, y, 1, (cuComplex*)r)"),
        format!("#define HIPBLAS_V2 1\n{include}")
    );
    assert_eq!(blas("cublasHgemm(h)"), format!("#define HIPBLAS_USE_HIP_HALF 1\n{include}"));
}

#[test]
fn one_source_has_one_include_in_each_file() {
    let vote = "__global__ void k(int* v) { *v = __popc(__ballot_sync(~0u, *v)); }\n";
    let kernels =
        format!("#include <cuda.h>\n#include <cub/cub.cuh>\n#include <mma.h>\n{REDUCE}{DOT}{vote}");
    let host = "#include <map>\n#include <cublas_v2.h>\n#include <cuda_fp16.h>\ncuComplex z;\n";
    let optional =
        "#ifdef GPU\n#include <cuda_runtime.h>\n#include <nccl.h>\ncudaStream_t s;\n#endif\n";
    let files = [("a.cu", &*kernels), ("host.cpp", host), ("optional.cpp", optional)];
    let ported = done(port_with(&project(&files), Some("gpu.h")));
    let source = text(&ported, "a.cu");
    assert!(
        source.starts_with("#include \"gpu.h\"\n") && source.matches('#').count() == 1,
        "{source}"
    );
    assert_eq!(text(&ported, "host.cpp"), "#include <map>\n#include \"gpu.h\"\ncuComplex z;\n");
    assert_eq!(
        text(&ported, "optional.cpp"),
        "#ifdef GPU\n#include \"gpu.h\"\ncudaStream_t s;\n#endif\n"
    );
    let header = text(&ported, "gpu.h");
    let (amd, nvidia) = header.split_once("#else\n").unwrap();
    has(amd, &["hip_runtime.h>\n#define HIPBLAS_V2 1\n", "#if __has_include(<rccl/rccl.h>)\n"]);
    has(amd, &["#ifdef __cplusplus\n#include <hip/hip_fp16.h>\n", "#ifdef __HIP__\n"]);
    lacks(amd, &["reduce.h", "mma.h"]);
    has(nvidia, &["<mma.h>", "<cooperative_groups/reduce.h>", HEADER, "hiplint_warp.h"]);
}

#[test]
fn an_include_that_a_macro_configures_stays_below_it() {
    let source = "#define _CG_ABI_EXPERIMENTAL\n#include <cooperative_groups.h>\nint a;\n";
    let ported = done(port_with(&project(&[("a.cu", source)]), Some("gpu.h")));
    has(&text(&ported, "a.cu"), &["EXPERIMENTAL\n#if", "#else\n#include <cooperative_groups.h>"]);
    lacks(&text(&ported, "gpu.h"), &["cooperative_groups"]);
}

#[test]
fn what_only_nvcc_lets_pass_is_put_right() {
    let host = "bool f(register float x) { register long r asm(\"r8\"); return isfinite(x); }\n";
    let device = "__device__ bool g(float x) { return isfinite(x); }\n";
    let ported = done(port(&[("a.cu", host), ("b.cu", device), ("c.c", host)]));
    has(&text(&ported, "a.cu"), &["#include <math.h>\n", "f(float x) { register long r"]);
    lacks(&text(&ported, "b.cu"), &["math.h"]);
    assert_eq!(text(&ported, "c.c"), host);
}
