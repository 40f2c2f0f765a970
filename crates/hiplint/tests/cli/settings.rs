//! Settings files, and the flags that override them.

use crate::{ERROR, ERROR_RULE, Folder, WARP, WARP_RULE};

const BOTH: [&str; 2] = ["a.hip:1:36", "lib/w.hip:3:21"];

fn project(settings: &str) -> Folder {
    Folder::with(&[("a.hip", ERROR), ("lib/w.hip", WARP), ("hiplint.toml", settings)])
}

#[test]
fn flags_choose_rules_over_the_file() {
    let folder = project(&format!("select = ['{ERROR_RULE}']"));
    assert_eq!(folder.places(""), BOTH[..1]);
    assert_eq!(folder.places(&format!("--select {WARP_RULE}")), BOTH[1..]);
    assert_eq!(folder.places(&format!("--extend-select {WARP_RULE}")), BOTH);
    assert_eq!(folder.places(&format!("--select ALL --ignore {ERROR_RULE}")), BOTH[1..]);
    assert_eq!(folder.places("--isolated"), BOTH);
    folder.write("other.toml", format!("ignore = ['{ERROR_RULE}']"));
    assert_eq!(folder.places("--config other.toml"), BOTH[1..]);
}

#[test]
fn findings_and_the_summary_follow_the_targets() {
    let folder = project("targets = ['gfx1100']\nrocm = '6.4'");
    folder.run("check lib").exits(0).prints("for gfx1100 with ROCm 6.4+");
    folder.run("check lib --targets gfx942 --rocm 7.1").exits(1).prints("gfx942 with ROCm 7.1+");
}

#[test]
fn the_summary_names_pytorch_where_it_translates() {
    let folder = Folder::with(&[("a.cu", ""), ("hiplint.toml", "routes = { '*.cu' = 'torch' }")]);
    folder.run("check --torch 2.9").prints("and PyTorch 2.9+");
}

#[test]
fn an_excluded_file_is_checked_only_when_named() {
    let folder = project("exclude = ['lib']");
    assert_eq!(folder.places(""), BOTH[..1]);
    assert_eq!(folder.places("lib/w.hip"), BOTH[1..]);
    assert_eq!(folder.places("--force-exclude a.hip lib/w.hip"), BOTH[..1]);
    assert!(folder.places("--exclude *.hip").is_empty());
}

#[test]
fn a_commit_hook_that_gets_only_excluded_files_is_no_mistake() {
    let run = project("exclude = ['lib']").run("check --force-exclude lib/w.hip").exits(0);
    assert_eq!(run.err, "");
}

#[test]
fn rules_can_be_ignored_by_path() {
    let folder =
        project(&format!("[per-path-ignores]\n'lib/**' = ['{WARP_RULE}', '{ERROR_RULE}']"));
    assert_eq!(folder.places(""), BOTH[..1]);
}

#[test]
fn nvidia_only_files_are_counted_and_left_alone() {
    let folder = Folder::with(&[("w.cu", WARP), ("hiplint.toml", "routes.'w.cu' = 'nvidia-only'")]);
    folder.run("check").exits(0).prints("Left out 1 nvidia-only file");
}

#[test]
fn pyproject_holds_settings_and_the_nearest_file_wins() {
    let ignore = format!("[tool.hiplint]\nignore = ['{ERROR_RULE}']");
    let folder =
        Folder::with(&[("pyproject.toml", &ignore), ("a.hip", ERROR), ("sub/a.hip", ERROR)]);
    assert!(folder.places("").is_empty());
    folder.write("sub/hiplint.toml", "");
    assert_eq!(folder.places(""), ["sub/a.hip:1:36"]);
}

#[test]
fn a_bad_setting_stops_the_run_at_its_line() {
    let run = project("rocm = '7.0'\ntarget = ['gfx90a']").run("check --exit-zero");
    run.exits(2).says("hiplint.toml:2: unknown setting `target`; did you mean `targets`?");
}
