//! Which builds see a line, and where its code runs.

use hiplint_project::{Build, Builds};
use hiplint_semantic::sides::Side;
use hiplint_semantic::{constants, sides};

use crate::project;

/// How the last file is compiled at the name `here`.
fn standing(files: &[(&str, &str)]) -> String {
    let project = project(files);
    let file = project.file(files[files.len() - 1].0).expect("the file is in the project");
    let presence = file.presence(file.syntax().occurrences("here").next().expect("a marker"));
    match (presence.on_amd(), presence.on_nvidia()) {
        (true, true) => "both".into(),
        (true, false) if presence.may.meets(Builds::AMD_HOST) => "amd".into(),
        (true, false) => presence.may.target_names(),
        _ if presence.is_dropped() => "dropped".into(),
        _ if presence.is_fenced() => "fenced".into(),
        _ => "dead".into(),
    }
}

#[test]
fn conditions_are_judged_for_each_build() {
    for (head, expected) in [
        ("#ifdef __HIP_PLATFORM_AMD__", "amd"),
        ("#ifdef __HIP_PLATFORM_HCC__", "amd"),
        ("#ifdef USE_ROCM\n#else", "fenced"),
        ("#if __CUDA_ARCH__ >= 700", "dropped"),
        ("#if CUDART_VERSION >= 11000 && !defined(APP_USE_HIP)", "fenced"),
        ("#if defined(__GFX9__)", "gfx90a and gfx942"),
        ("#if defined(__HIP_DEVICE_COMPILE__) && !defined(__GFX9__)", "gfx1100"),
        ("#if defined(USE_ROCM) && HIP_VERSION < 60000000", "dead"),
        ("#ifdef WITH_CUDA", "both"),
        ("#ifdef WITH_HIP\n#endif\n#ifdef WITH_CUDA", "fenced"),
        ("#ifdef __CUDACC__", "both"),
        ("#ifndef GUARD_HIP\n#define GUARD_HIP", "both"),
        ("#if RED\n#include <hip/hip_runtime.h>\n#endif\n#if !RED", "fenced"),
        ("#ifdef __gfx942__\n#define A 1\n#endif\n#if A\n#define B\n#endif\n#ifdef B", "gfx942"),
        ("#define A B\n#define B A\n#if A", "both"),
        ("#if 0", "dead"),
    ] {
        assert_eq!(standing(&[("a.cu", &format!("{head}\nhere;\n#endif\n"))]), expected, "{head}");
    }
}

#[test]
fn a_header_is_judged_with_its_includers() {
    let fenced = ("src/a.cu", "#ifndef USE_ROCM\n#include \"lib/ptx.h\"\n#endif\n");
    assert_eq!(standing(&[fenced, ("include/lib/ptx.h", "here;")]), "fenced");
    let source = ("a.cu", "#ifndef USE_ROCM\n#define FAST\n#endif\n#include \"a.h\"\n");
    assert_eq!(standing(&[source, ("a.h", "#ifdef FAST\nhere;\n#endif\n")]), "fenced");
}

#[test]
fn sides_follow_macros_and_lambdas() {
    for (text, expected) in [
        ("void f() { here; }", Side::Host),
        ("#define HD __host__ __device__\n#define FN inline HD\nFN int f() { here; }", Side::Both),
        ("template <int N> __global__ void f() { if (N) { here; } }", Side::Device),
        ("void f() { each(n, [=] __device__ (int i) { here; }); }", Side::Device),
        ("void f() { each(n, [=] __device__ (int i) { threadIdx.x; }); here; }", Side::Host),
        ("#define EACH [=] __device__\nvoid f() { each(n, EACH(int i) { here; }); }", Side::Device),
        ("struct S { __device__ int f(); };\nint S::f() { here; }", Side::Device),
        ("#define M here", Side::Open),
    ] {
        let project = project(&[("a.cu", text)]);
        let file = project.file("a.cu").unwrap();
        assert_eq!(
            sides::side_at(file, file.syntax().occurrences("here").next().unwrap()),
            expected,
            "{text}"
        );
    }
}

#[test]
fn a_constant_has_a_value_in_each_build() {
    let header =
        "#ifdef USE_ROCM\n#define W 64\n#else\n#define W 32\n#endif\nconstexpr int k = W / 2;";
    let project = project(&[("w.h", header), ("a.cu", "#include \"w.h\"\nint here = k + 1;")]);
    let file = project.file("a.cu").unwrap();
    let node = file.definitions("here")[0].item.value_node().unwrap();
    assert_eq!(constants::constant(file, node, Build::AmdHost), Some(33));
    assert_eq!(constants::constant(file, node, Build::NvidiaHost), Some(17));
}
