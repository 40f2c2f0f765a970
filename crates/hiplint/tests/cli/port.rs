//! `hiplint port`: its modes, its exit codes, and what it refuses to replace.

use crate::Folder;

pub const PORTABLE: &str = "void f(void* p) { cudaFree(p); }\n";
pub const PORTED: &str = "#include <hip/hip_runtime.h>\nvoid f(void* p) { hipFree(p); }\n";
const LACKING: &str = "void f() { cudaCtxResetPersistingL2Cache(); }\n";
pub const VOTE: &str = "__global__ void k(int* v) { *v = __popc(__ballot_sync(~0u, *v)); }\n";

#[test]
fn it_prints_a_diff_until_it_is_told_to_write() {
    let folder = Folder::with(&[("a.cu", PORTABLE)]);
    folder
        .run("port")
        .exits(0)
        .prints("+void f(void* p) { hipFree(p); }")
        .says("Would change 1 file");
    assert_eq!(folder.read("a.cu"), PORTABLE);
    folder.run("port --write").exits(0).prints("Nothing needs a person");
    assert_eq!(folder.read("a.cu"), PORTED);
    folder.run("port --write").exits(0).prints("Nothing to change");
}

#[test]
fn what_needs_a_person_is_placed_in_the_file_that_is_on_the_disk() {
    let folder = Folder::with(&[("a.cu", LACKING)]);
    folder.run("port").exits(1).says("a.cu:1:12: error");
    folder.run("port --write").exits(1).prints("a.cu:2:12: error");
}

#[test]
fn a_copy_is_whole_and_can_be_made_again() {
    let folder = Folder::with(&[("src/a.cu", PORTABLE), ("src/b.cu", VOTE), ("data.txt", "1")]);
    for _ in 0..2 {
        folder.run("port --out hip").exits(0);
    }
    assert_eq!([folder.read("src/a.cu"), folder.read("hip/src/a.cu")], [PORTABLE, PORTED]);
    assert_eq!(folder.read("hip/data.txt"), "1");
    assert!(folder.path("hip/src/hiplint_warp.h").exists());
    assert!(!folder.path("hip/hip").exists() && !folder.path("src/hiplint_warp.h").exists());
}

#[test]
fn nothing_of_the_users_is_replaced() {
    let folder = Folder::with(&[
        ("src/a.cu", PORTABLE),
        ("src/b.cu", VOTE),
        ("out/b.cu", "mine"),
        ("gpu.h", ""),
    ]);
    folder.run("port src --out out").exits(2).says("exists and differs");
    assert!(folder.read("out/b.cu") == "mine" && !folder.path("out/a.cu").exists());
    folder.run("port src --out .").exits(2).says("holds the originals");
    folder.run("port --write --compat-header gpu.h").exits(2).says("will not replace gpu.h");
    folder.run("port --write --compat-header ../gpu.h").exits(2).says("must lie in the project");
    assert_eq!(folder.read("src/a.cu"), PORTABLE);
}

#[test]
fn files_outside_any_repository_share_the_generated_headers() {
    let folder = Folder::with(&[("src/a.cu", VOTE), ("src/b.cu", VOTE)]);
    std::fs::remove_dir(folder.path(".git")).unwrap();
    folder.run("port --write src/a.cu --compat-header gpu.h").exits(0);
    folder.run("port --write src/b.cu").exits(0);
    assert!(folder.read("src/a.cu").starts_with("#include \"../gpu.h\"\n"));
    assert!(folder.read("src/b.cu").contains("#include \"hiplint_warp.h\"\n"));
}

#[test]
fn the_summary_groups_causes_across_files_largest_first() {
    let ptx =
        "__device__ void p(int* v) { asm volatile(\"prefetch.global.L2 [%0];\" :: \"l\"(v)); }\n";
    let thrice = "void g() {\n cudaCtxResetPersistingL2Cache();\n cudaCtxResetPersistingL2Cache();\n cudaCtxResetPersistingL2Cache();\n}\n";
    let folder =
        Folder::with(&[("a.cu", ptx), ("b.cu", thrice), ("c.cu", LACKING), ("d.cu", LACKING)]);
    let run = folder.run("port --write").exits(1).prints("5 places in 3 files, also b.cu:4:2");
    let run = run.prints("and 1 more").prints("Next: `hiplint explain unsupported-api`");
    let run = run.prints("6 places need a person, with 2 causes.").prints("Nothing was compiled");
    assert!(run.out.find("[unsupported-api]") < run.out.find("[inline-ptx]"), "{}", run.out);
    assert_eq!(run.out.matches("[unsupported-api]").count(), 1);
    let all = folder.run("port --write --show-all").exits(1);
    assert_eq!(all.out.matches("[unsupported-api]").count(), 5);
}

#[test]
fn a_project_without_gpu_code_gets_no_all_clear() {
    for file in [("train.py", "import torch\n"), ("main.c", "int main(void) { return 0; }\n")] {
        let run = Folder::with(&[file]).run("port --write").exits(0).prints("nothing was checked");
        assert!(!run.out.contains("needs a person"), "{}", run.out);
    }
}

#[test]
fn a_closed_branch_is_reported_by_every_run() {
    let guarded = |otherwise: &str| {
        let lost =
            "asm volatile(\"cp.async.ca.shared.global [%0], [%1], 4;\" :: \"l\"(to), \"l\"(from));";
        format!(
            "__global__ void k(int* to, int* from) {{\n  to[1] = 0;\n#if __CUDA_ARCH__ >= 800\n  {lost}\n{otherwise}#endif\n}}\n"
        )
    };
    let with_fallback = Folder::with(&[("a.cu", &guarded("#else\n  *to = *from;\n"))]);
    let without = Folder::with(&[("a.cu", &guarded(""))]);
    for _ in 0..2 {
        with_fallback
            .run("port --write")
            .exits(0)
            .prints("fallback at 1 condition")
            .prints("a.cu:4:1");
        let run = without.run("port --write").exits(1).prints("[cuda-only-guard]");
        assert!(!run.out.contains("fallback at"), "{}", run.out);
    }
}
