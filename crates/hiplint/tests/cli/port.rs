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
