//! Findings, as the protocol has them.

use std::collections::HashMap;

use hiplint_core::{FilePath, Finding, Related, Severity};

use crate::analysis::Analysis;
use crate::help;
use crate::lsp::{
    Code, CodeDescription, Diagnostic, DiagnosticRelatedInformation, DiagnosticSeverity, Location,
    Message, Uri,
};
use crate::positions::Lines;

/// One diagnostic for each finding. They all stand in the analysis's document.
pub fn convert(analysis: &Analysis, findings: &[Finding]) -> Vec<Diagnostic> {
    let lines = analysis.lines();
    let mut files: HashMap<FilePath, Option<(Uri, Lines)>> = HashMap::new();
    let mut evidence = |related: &Related| {
        let path = &related.location.path;
        let file = files.entry(path.clone()).or_insert_with(|| {
            let text = analysis.project.text(path)?;
            Some((analysis.uri_of(path), Lines::new(text, analysis.encoding)))
        });
        let (uri, lines) = file.as_ref()?;
        let location = Location { uri: uri.clone(), range: lines.range(related.location.span) };
        Some(DiagnosticRelatedInformation { location, message: related.message.clone() })
    };
    let convert = |finding: &Finding| Diagnostic {
        range: lines.range(finding.location.span),
        severity: Some(match finding.severity {
            Severity::Error => DiagnosticSeverity::Error,
            Severity::Warning => DiagnosticSeverity::Warning,
            Severity::Info => DiagnosticSeverity::Information,
        }),
        code: Some(Code::String(finding.rule.name.to_owned())),
        code_description: help::link(finding.rule).map(|href| CodeDescription { href }),
        source: Some("hiplint".to_owned()),
        message: Message::String(finding.message.clone()),
        related_information: (!finding.related.is_empty())
            .then(|| finding.related.iter().filter_map(&mut evidence).collect()),
        ..Diagnostic::default()
    };
    findings.iter().map(convert).collect()
}
