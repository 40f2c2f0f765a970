//! The branches that a port leaves closed, so that AMD runs what an older NVIDIA GPU would.

use hiplint_project::Builds;
use hiplint_syntax::Branch;

use crate::check::is_checked;
use crate::{File, FilePath, Finding, Location, Project};

/// The condition of each, unless a finding stands at its conditional already.
pub(super) fn of(project: &Project, paths: &[FilePath], findings: &[Finding]) -> Vec<Location> {
    let mut closed = Vec::new();
    for file in paths.iter().filter_map(|path| project.file(path)).filter(|&file| is_checked(file))
    {
        let is_reported = |branch: Branch<'_>| {
            let from =
                findings.partition_point(|own| own.location < Location::of(branch.directive()));
            findings.get(from).is_some_and(|own| {
                own.location.path == *file.path()
                    && branch.directive().span().covers(own.location.span)
            })
        };
        for head in file.syntax().branches().filter(|branch| branch.previous().is_none()) {
            let lost = head.conditional().find(|&branch| is_closed(file, branch));
            let is_met = || file.presence(head.directive()).may.meets(Builds::AMD);
            if lost.is_some() && is_met() && !head.conditional().any(is_reported) {
                closed.push(Location::of(head.directive()));
            }
        }
    }
    closed
}

fn is_closed<'p>(file: File<'p>, branch: Branch<'p>) -> bool {
    let (span, test) = (branch.span(), branch.directive().operands());
    let is_for_old_builds = (test.has("<") || test.has("<=")) && !test.has(">") && !test.has(">=");
    let has_code = || {
        let code = file.syntax().code_from(span.start).first();
        code.is_some_and(|first| first.span().start < span.end)
            || file.text()[span].contains("define")
    };
    file.branch_presence(branch).is_dropped() && !is_for_old_builds && has_code()
}
