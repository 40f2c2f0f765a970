//! The comparisons of all projects, as text.

use std::collections::BTreeMap;

use super::comparison::{Change, Comparison};

/// A project's name, and what changed in it.
type Compared = (String, Comparison);

const CHANGES: [&str; 4] = ["gained", "lost", "merged", "severity"];

fn column(change: &Change) -> usize {
    match change {
        Change::Gained => 0,
        Change::Lost => 1,
        Change::Merged => 2,
        Change::Severity { .. } => 3,
    }
}

/// One line for each finding that differs.
pub fn list(projects: &[Compared]) -> String {
    let mut text = String::new();
    for (project, comparison) in projects {
        for (change, finding) in &comparison.changes {
            let (what, at) = (CHANGES[column(change)], &finding.place);
            let severity = match change {
                Change::Severity { before } => format!("{before} -> {}", finding.severity),
                _ => finding.severity.clone(),
            };
            text += &format!(
                "{what:8} {project}/{}:{}:{}: {severity}: {} [{}]\n",
                at.path, at.line, at.column, finding.message, finding.rule
            );
        }
    }
    if text.is_empty() { text } else { text + "\n" }
}

pub fn by_rule(projects: &[Compared]) -> String {
    let mut counts: BTreeMap<[&str; 2], [usize; 4]> = BTreeMap::new();
    for (project, comparison) in projects {
        for (change, finding) in &comparison.changes {
            counts.entry([&finding.rule, project]).or_default()[column(change)] += 1;
        }
    }
    if counts.is_empty() {
        return "No finding differs.\n\n".to_owned();
    }
    table(["rule", "project"], CHANGES, counts.into_iter().collect()) + "\n"
}

pub fn by_project(projects: &[Compared]) -> String {
    let rows = projects.iter().map(|(project, Comparison { old, new, .. })| {
        ([project.as_str()], [old.errors, new.errors, old.warnings, new.warnings])
    });
    table(["project"], ["old errors", "new errors", "old warnings", "new warnings"], rows.collect())
}

/// Columns of names and then of counts, above a row of sums.
fn table<const N: usize>(
    names: [&str; N],
    counts: [&str; 4],
    mut rows: Vec<([&str; N], [usize; 4])>,
) -> String {
    let sums = std::array::from_fn(|at| rows.iter().map(|(_, counts)| counts[at]).sum());
    rows.push((std::array::from_fn(|at| if at == 0 { "total" } else { "" }), sums));
    let widths: [usize; N] = std::array::from_fn(|at| {
        rows.iter().map(|(row, _)| row[at].chars().count()).fold(names[at].len(), usize::max)
    });
    let line = |left: [&str; N], right: [String; 4]| {
        let left = left.iter().zip(widths).map(|(name, width)| format!("{name:width$}"));
        let right = right.iter().zip(counts).map(|(n, head)| format!("{n:>0$}", head.len().max(6)));
        left.chain(right).collect::<Vec<_>>().join("  ") + "\n"
    };
    let body = rows.iter().map(|(names, counts)| line(*names, counts.map(|n| n.to_string())));
    line(names, counts.map(str::to_owned)) + &body.collect::<String>()
}

#[cfg(test)]
mod tests {
    use super::super::comparison::tests::finding;
    use super::*;

    #[test]
    fn changes_are_listed_and_counted_by_rule_and_project() {
        let old = vec![finding(1, "ptx", "error"), finding(2, "api", "error")];
        let projects = [
            ("one".to_owned(), Comparison::new(old, vec![finding(2, "api", "warning")])),
            ("two".to_owned(), Comparison::new(Vec::new(), vec![finding(7, "api", "error")])),
        ];
        let expected = "\
lost     one/a.cu:1:1: error: Words [ptx]
severity one/a.cu:2:1: error -> warning: Words [api]
gained   two/a.cu:7:1: error: Words [api]

rule   project  gained    lost  merged  severity
api    one           0       0       0         1
api    two           1       0       0         0
ptx    one           0       1       0         0
total                1       1       0         1

project  old errors  new errors  old warnings  new warnings
one               2           0             0             1
two               0           1             0             0
total             2           1             0             1
";
        assert_eq!(list(&projects) + &by_rule(&projects) + &by_project(&projects), expected);
    }
}
