//! `--fix` and `--diff`.

use std::fs;
use std::process::Command;

use crate::{ERROR, Folder, MENDED, Run, WARP};

#[test]
fn unsafe_fixes_wait_to_be_asked_for() {
    let folder = Folder::with(&[("a.hip", ERROR), ("w.hip", WARP)]);
    folder.run("check").prints("`--fix` mends 1, and 1 more with `--unsafe-fixes`.");
    folder.run("check --fix").exits(1).prints("Applied 1 fix to 1 file.");
    assert_eq!([folder.read("a.hip"), folder.read("w.hip")], [MENDED, WARP]);
    folder.run("check --fix --unsafe-fixes").exits(0);
    assert!(!folder.read("w.hip").contains("% 32"));
}

#[test]
fn a_fix_can_fail_the_run() {
    let folder = Folder::with(&[("a.hip", ERROR)]);
    folder.run("check --fix --exit-non-zero-on-fix").exits(1);
    folder.run("check --fix --exit-non-zero-on-fix").exits(0);
}

#[test]
fn a_diff_changes_nothing_and_git_applies_it() {
    let crlf = ERROR.replace('\n', "\r\n");
    let files = [("src/a b.hip", ERROR.trim_end()), ("crlf.hip", &crlf)];
    let folder = Folder::with(&files);
    let run = folder.run("check --diff").exits(1).says("Would apply 2 fixes to 2 files.");
    assert_eq!(folder.read("crlf.hip"), crlf);
    folder.write("fixes.patch", run.out);
    let mut git = Command::new("git");
    Run::of(git.current_dir(folder.path("")).args(["apply", "fixes.patch"])).exits(0);
    for (name, text) in files {
        assert_eq!(folder.read(name), text.replace("cuda", "hip"));
    }
    assert_eq!(folder.run("check --diff").exits(0).out, "");
}

#[test]
fn fixed_input_goes_to_standard_output_alone() {
    let folder = Folder::with(&[("a.hip", "// on the disk\n")]);
    let fix = |text: &str| folder.run_with_input("check --fix --stdin-filename a.hip -", text);
    assert_eq!(fix(ERROR).exits(0).out, MENDED);
    assert_eq!(fix(WARP).exits(1).says("--> a.hip:3").out, WARP);
    assert_eq!(folder.read("a.hip"), "// on the disk\n");
}

#[test]
fn only_the_named_files_are_fixed() {
    let folder = Folder::with(&[("a.hip", ERROR), ("b.hip", ERROR)]);
    folder.run("check --fix a.hip").exits(0);
    assert_eq!([folder.read("a.hip"), folder.read("b.hip")], [MENDED, ERROR]);
}

#[test]
fn a_read_only_file_stops_all_changes() {
    let folder = Folder::with(&[("a.hip", ERROR), ("b.hip", ERROR)]);
    let mut permissions = fs::metadata(folder.path("b.hip")).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(folder.path("b.hip"), permissions).unwrap();
    folder.run("check --fix").exits(2).says("no file was changed: b.hip: it is read-only");
    assert_eq!([folder.read("a.hip"), folder.read("b.hip")], [ERROR, ERROR]);
    assert_eq!(fs::read_dir(folder.path("")).unwrap().count(), 3);
}

#[cfg(unix)]
#[test]
fn links_and_permissions_survive() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let folder = Folder::with(&[("real.hip", ERROR)]);
    fs::set_permissions(folder.path("real.hip"), fs::Permissions::from_mode(0o750)).unwrap();
    symlink("real.hip", folder.path("link.hip")).unwrap();
    assert_eq!(folder.places(""), ["real.hip:1:36"]);
    folder.run("check --fix link.hip").exits(0);
    assert!(folder.path("link.hip").is_symlink());
    assert_eq!(folder.read("real.hip"), MENDED);
    assert_eq!(fs::metadata(folder.path("real.hip")).unwrap().permissions().mode() & 0o777, 0o750);
}
