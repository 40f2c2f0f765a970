use hiplint_core::Sources;
use hiplint_workspace::{Configuration, Selection, paths, select};

use crate::Folder;

fn selections(folder: &Folder, given: &[&str], force_exclude: bool) -> Vec<Selection> {
    let given: Vec<_> = given.iter().map(|name| folder.path(name)).collect();
    select(&given, &Configuration::default(), force_exclude).unwrap()
}

/// Each project as `root: selected files`.
fn projects(folder: &Folder, given: &[&str]) -> Vec<String> {
    let describe = |selection: Selection| {
        let root = paths::relative(&folder.path(""), &selection.workspace.folder);
        format!("{root}: {}", selection.paths.join(" "))
    };
    selections(folder, given, false).into_iter().map(describe).collect()
}

#[test]
fn ignored_and_foreign_files_count_only_when_named() {
    let folder = Folder::with(&[
        (".gitignore", "*\n"),
        ("repo/.git/x.h", ""),
        ("repo/.gitignore", "build/\n"),
        ("repo/A.CU", ""),
        ("repo/notes.txt", ""),
        ("repo/build/b.cu", ""),
        ("repo/env/site-packages/c.h", ""),
    ]);
    assert_eq!(projects(&folder, &["repo"]), ["repo: A.CU"]);
    assert_eq!(projects(&folder, &["repo/build"]), ["repo: build/b.cu"]);
    let named = selections(&folder, &["repo/build/b.cu", "repo/notes.txt"], false).remove(0);
    assert_eq!(named.sources.paths().join(" "), "A.CU build/b.cu");
    assert_eq!(named.workspace.warnings[0].path, folder.path("repo/notes.txt"));
}

#[test]
fn each_file_goes_to_its_nearest_project() {
    let folder = Folder::with(&[
        ("a.cu", ""),
        ("one/.git/HEAD", ""),
        ("one/b.cu", ""),
        ("two/hiplint.toml", ""),
        ("two/module/.git", ""),
        ("two/module/c.cu", ""),
        ("two/inner/pyproject.toml", "[tool.hiplint]"),
    ]);
    let expected = [": a.cu", "one: b.cu", "two: module/c.cu", "two/inner: pyproject.toml"];
    assert_eq!(projects(&folder, &["", "a.cu", "one/b.cu"]), expected);
    assert_eq!(projects(&folder, &["two/module/c.cu", "one"]), expected[1..3]);
}

#[test]
fn a_lone_file_has_only_its_includes() {
    let folder = Folder::with(&[
        ("src/a.cu", "#include <cuda.h>\n # include \"../inc/a.h\"\n"),
        ("src/other.cu", ""),
        ("inc/a.h", "#include \"b.h\"\n#include \"a.h\""),
        ("inc/b.h", ""),
    ]);
    let lone = selections(&folder, &["src/a.cu"], false).remove(0);
    assert_eq!(lone.paths.join(" "), "src/a.cu");
    assert_eq!(lone.sources.paths().join(" "), "inc/a.h inc/b.h src/a.cu");
}

#[test]
fn an_excluded_file_supplies_facts_and_is_checked_when_named() {
    let folder = Folder::with(&[("hiplint.toml", "exclude = ['vendor']"), ("vendor/a.h", "")]);
    let whole = selections(&folder, &[""], false).remove(0);
    assert!(whole.paths.is_empty());
    assert_eq!(whole.sources.paths().join(" "), "vendor/a.h");
    let named = selections(&folder, &["vendor/a.h"], false).remove(0);
    assert!(named.paths.len() == 1 && !named.workspace.settings.excludes("vendor/a.h"));
    assert!(selections(&folder, &["vendor/a.h"], true)[0].paths.is_empty());
}

#[test]
fn a_missing_path_is_named() {
    let missing = Folder::with(&[]).path("gone.cu");
    let error = select(std::slice::from_ref(&missing), &Configuration::default(), false);
    assert_eq!(error.unwrap_err().path, missing);
}

#[cfg(unix)]
#[test]
fn links_and_pipes_do_no_harm() {
    use std::os::unix::fs::symlink;
    let folder = Folder::with(&[("a.cu", "")]);
    symlink("a.cu", folder.path("same.cu")).unwrap();
    symlink("loop.cu", folder.path("loop.cu")).unwrap();
    symlink(".", folder.path("again")).unwrap();
    std::process::Command::new("mkfifo").arg(folder.path("pipe.cu")).status().unwrap();
    let selection = selections(&folder, &[""], false).remove(0);
    assert_eq!(selection.paths.join(" "), "a.cu loop.cu pipe.cu");
    assert_eq!(selection.workspace.warnings[0].path, folder.path("again"));
    assert!(selection.sources.read("loop.cu").unwrap_err().contains("symbolic links"));
    assert!(selection.sources.read("pipe.cu").unwrap_err().contains("not a regular file"));
}
