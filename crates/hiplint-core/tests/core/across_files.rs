//! Checking one file shows the findings that lead back to it.

use crate::project;

fn findings(files: &[(&str, &str)], checked: &str) -> Vec<String> {
    let findings = hiplint_core::check(&project(files), &[checked.into()], None).findings;
    findings.iter().map(|found| format!("{} in {}", found.rule.name, found.location.path)).collect()
}

#[test]
fn a_header_shows_a_misuse_of_its_width() {
    let files = [
        ("a.hip", "#include \"w.h\"\n__global__ void k() { __shared__ int slots[WAVE]; }"),
        ("other.h", ""),
        ("w.h", "#define WAVE warpSize\n"),
    ];
    assert_eq!(findings(&files, "w.h"), ["constexpr-warp-size in a.hip"]);
    assert_eq!(findings(&files, "other.h"), [""; 0]);
}

#[test]
fn a_source_shows_the_wrong_constant_that_it_uses() {
    let kernel =
        "#include \"w.h\"\n__global__ void k(int* o) { o[threadIdx.x / WARP_SIZE] = __any(1); }";
    let files =
        [("a.hip", kernel), ("b.hip", "#include \"w.h\"\n"), ("w.h", "#define WARP_SIZE 32\n")];
    assert_eq!(findings(&files, "a.hip"), ["hardcoded-warp-size in w.h"]);
    assert_eq!(findings(&files, "w.h"), ["hardcoded-warp-size in w.h"]);
    assert_eq!(findings(&files, "b.hip"), [""; 0]);
}

#[test]
fn a_header_shows_the_constants_that_its_includers_take_for_lanes() {
    let kernel = "#include \"w.h\"\n__global__ void k(int* o) {\n\
                  if (threadIdx.x % W == 0) o[0] = __any_sync(EVERYONE, o[TILE]);\n}";
    let header = "#define W 32\n#define TILE 32\n#define EVERYONE 0xffffffff\n";
    let found = findings(&[("a.hip", kernel), ("w.h", header)], "w.h");
    assert_eq!(found, ["hardcoded-warp-size in w.h", "narrow-lane-mask in w.h"]);
}
