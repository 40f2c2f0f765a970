//! The fixes for the findings at the cursor, and the comments that suppress them.

use hiplint_core::{Finding, Fix, FixLevel};

use super::edits::{self, Stale};
use crate::analysis::Analysis;
use crate::diagnostics;
use crate::lsp::{CodeAction, CodeActionKind, Diagnostic, Range};
use crate::session::Session;

/// For the findings on the range's lines. Those that touch the range come first.
pub fn at(session: &Session, analysis: &Analysis, range: Range) -> Result<Vec<CodeAction>, Stale> {
    let is_near =
        |found: Range| found.start.line <= range.end.line && range.start.line <= found.end.line;
    // Editors ask whenever the cursor moves, and working out fixes is the costly part.
    let report = session.reports.of(session, analysis);
    if !report.diagnostics.iter().any(|diagnostic| is_near(diagnostic.range)) {
        return Ok(Vec::new());
    }
    let lines = analysis.lines();
    let range_of = |finding: &Finding| lines.range(diagnostics::place(analysis, finding));
    let mut findings = analysis.findings(Some(FixLevel::Manual));
    findings.retain(|finding| is_near(range_of(finding)));
    findings.sort_by_key(|finding| {
        let found = range_of(finding);
        found.end < range.start || range.end < found.start
    });

    let diagnostics = diagnostics::convert(analysis, &findings);
    let both = || findings.iter().zip(&diagnostics);
    let fixes = both().flat_map(|(finding, diagnostic)| {
        let fixes = finding.fixes.iter().cloned().enumerate();
        fixes.map(move |(rank, fix)| (rank == 0 && fix.level == FixLevel::Safe, fix, diagnostic))
    });
    let suppressions = both().filter_map(|(finding, diagnostic)| {
        Some((false, suppression(analysis, finding)?, diagnostic))
    });

    // Findings that must be mended together share a fix, which is offered once.
    let mut offers: Vec<(bool, Fix, Vec<Diagnostic>)> = Vec::new();
    for (is_preferred, fix, diagnostic) in fixes.chain(suppressions) {
        match offers.iter_mut().find(|(_, known, _)| known.edits == fix.edits) {
            Some((_, _, mended)) => mended.push(diagnostic.clone()),
            None => offers.push((is_preferred, fix, vec![diagnostic.clone()])),
        }
    }
    let mut actions = Vec::new();
    for (is_preferred, fix, mended) in offers {
        let edit = edits::workspace_edit(session, analysis, edits::by_file(analysis, &fix.edits))?;
        actions.extend(edit.map(|edit| CodeAction {
            title: fix.title,
            kind: Some(CodeActionKind::QuickFix),
            diagnostics: Some(mended),
            is_preferred: Some(is_preferred),
            edit: Some(edit),
            ..CodeAction::default()
        }));
    }
    Ok(actions)
}

fn suppression(analysis: &Analysis, finding: &Finding) -> Option<Fix> {
    let edit = analysis.project.suppression_edit(finding)?;
    Some(Fix::new(format!("Suppress {} here", finding.rule.name), FixLevel::Manual, [edit]))
}
