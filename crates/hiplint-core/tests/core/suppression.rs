//! Suppressions as a check sees them.

use hiplint_core::{Fix, FixLevel, Project, Rewrite};

use crate::project;

fn rules_found(project: &Project, path: &str) -> Vec<&'static str> {
    project.check(&[path.into()], None).findings.iter().map(|finding| finding.rule.name).collect()
}

#[test]
fn the_editors_comment_silences_the_finding() {
    let text = format!("int a = {}1{};\n", "(".repeat(300), ")".repeat(300));
    let project = project(&[("a.cu", &text)]);
    let finding = &project.check(project.paths(), None).findings[0];
    let mut rewrite = Rewrite::new(&project);
    rewrite.apply(&[Fix::new("", FixLevel::Manual, project.suppression_edit(finding))]);
    assert_eq!(rules_found(&project, "a.cu"), ["not-analyzed"]);
    assert_eq!(rules_found(rewrite.project(), "a.cu"), [""; 0]);
}
