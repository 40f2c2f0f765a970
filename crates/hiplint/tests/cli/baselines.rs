//! `--write-baseline` and `--baseline`.

use crate::{ERROR, ERROR_RULE, Folder, Run};

fn recorded() -> Folder {
    let folder = Folder::with(&[("src/b.hip", ERROR), ("src/a.hip", ERROR)]);
    folder
        .run("check --write-baseline old.json")
        .exits(0)
        .prints("Recorded 2 findings in old.json");
    folder
}

/// Users commit this file, so neither its shape nor its hash may change.
#[test]
fn the_stored_format_is_fixed() {
    let entry = |path: &str| {
        format!(
            r#"    {{"path":"{path}","rule":"{ERROR_RULE}","hash":"85eb5c417613a4af","count":1}}"#
        )
    };
    let (a, b) = (entry("src/a.hip"), entry("src/b.hip"));
    let expected = format!("{{\n  \"version\": 1,\n  \"findings\": [\n{a},\n{b}\n  ]\n}}\n");
    assert_eq!(recorded().read("old.json"), expected);
}

#[test]
fn moved_lines_stay_hidden_from_any_folder() {
    let folder = recorded();
    folder.write("src/a.hip", format!("// new\r\n\r\n\t{}", ERROR.replace("==", " == ")));
    folder.run("check --baseline old.json").exits(0).prints("The baseline hides 2 findings.");
    let mut command = folder.command("check --baseline ../old.json a.hip");
    Run::of(command.current_dir(folder.path("src"))).exits(0).prints("hides 1 finding.");
}

#[test]
fn a_new_finding_fails_even_on_a_copy_of_an_old_line() {
    let folder = recorded();
    folder.write("src/a.hip", ERROR.repeat(2));
    folder.write("src/c.hip", ERROR);
    assert_eq!(
        folder.places(&format!("--baseline old.json --select {ERROR_RULE}")),
        ["src/a.hip:2:36", "src/c.hip:1:36"]
    );
    folder.run("check --baseline old.json").exits(1);
}

#[test]
fn a_missing_damaged_or_newer_baseline_is_an_error() {
    let folder = recorded();
    let whole = folder.read("old.json");
    folder.run("check --baseline gone.json").exits(2).says("gone.json: no such file");
    for (text, message) in [
        (String::new(), "it is damaged"),
        (whole[..whole.len() / 2].to_owned(), "it is damaged"),
        (whole.replace("\"count\":1", "\"count\":-1"), "it is damaged"),
        (whole.replace("\"hash\":\"", "\"hash\":\"x"), "is not a hash"),
        (r#"{"version": 2, "entries": {}}"#.to_owned(), "version 2, from a newer hiplint"),
    ] {
        folder.write("old.json", text);
        folder.run("check --exit-zero --baseline old.json").exits(2).says(message);
    }
}

#[test]
fn a_slip_of_the_hand_does_not_overwrite_a_source() {
    let folder = recorded();
    for command in ["check --write-baseline", "check --output-file", "report --output-file"] {
        folder.run(&format!("{command} src/a.hip")).exits(2).says("src/a.hip");
        assert_eq!(folder.read("src/a.hip"), ERROR);
    }
}
