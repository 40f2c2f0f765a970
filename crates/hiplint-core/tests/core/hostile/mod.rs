//! Hostile input ends without a panic, and whatever is skipped is named.

mod inputs;

use hiplint_core::{Finding, FixLevel, PortOptions, Project, Severity};

use self::inputs::{CANARY, INPUTS, Input};

/// Keeps the tests quick in a build without optimisation. `cargo xtask limits` runs the full sizes.
const SHRINK: usize = 100;

fn findings(project: &Project, input: &Input) -> Vec<Finding> {
    let checked = hiplint_core::check(project, project.paths(), Some(FixLevel::Manual));
    assert_eq!(checked.panics, [], "{}", input.name);
    checked.findings
}

fn survives(input: &Input) {
    let files = (input.files)(SHRINK);
    let borrowed: Vec<_> = files.iter().map(|(path, text)| (&**path, &**text)).collect();
    let project = crate::project(&borrowed);
    let found = findings(&project, input);
    let of_rule = |name| found.iter().filter(move |finding| finding.rule.name == name);

    let canary = files[0].1.find(CANARY).zip(CANARY.find("700")).map(|(line, at)| line + at);
    let mut numbers = of_rule("error-code-number").map(|finding| finding.location.span.range());
    assert!(numbers.any(|span| Some(span.start) == canary), "{}: the canary is missed", input.name);

    let skipped: Vec<&str> = of_rule("not-analyzed")
        .filter(|it| it.severity > Severity::Info)
        .map(|finding| &*finding.message)
        .collect();
    let is_named = |words| skipped.iter().any(|message| message.contains(words));
    assert!(input.skips.map_or(skipped.is_empty(), is_named), "{}: {skipped:?}", input.name);

    let fixed = hiplint_core::fix(&project, project.paths(), FixLevel::Unsafe).project;
    assert!(fixed.text("main.cu").is_some_and(|text| !text.contains("== 700")), "{}", input.name);

    let ported = hiplint_core::port(&project, project.paths(), &PortOptions::default());
    assert_eq!(ported.panics, [], "{}", input.name);
    let is_told = ported.remaining.iter().any(|finding| finding.rule.name == "not-analyzed");
    assert_eq!(is_told, input.skips.is_some(), "{}: after the port", input.name);
    let text = ported.project.text("main.cu").unwrap_or_default();
    assert!(text.contains("code == hipErrorIllegalAddress"), "{}: not ported", input.name);
}

#[test]
fn hostile_input_is_checked_or_said_to_be_skipped() {
    INPUTS.iter().for_each(survives);
}
