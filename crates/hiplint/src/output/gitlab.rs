//! GitLab's Code Quality report.

use std::io::{self, Write};

use hiplint_core::Severity;
use rustc_hash::FxHashMap;
use serde_json::json;

use super::json::print_list;
use crate::places::{Place, Shown, stable_hash};
use crate::terminal::Out;

pub fn print(out: &mut Out, shown: &[Shown]) -> io::Result<()> {
    let mut seen: FxHashMap<String, usize> = FxHashMap::default();
    let issues = shown.iter().map(|shown| {
        let (finding, Place { file, start, end, .. }) = (&shown.finding, &shown.place);
        // GitLab merges issues with one fingerprint, and calls one with a new fingerprint new.
        let identity = format!("{}\0{}\0{}\0", file.name, finding.rule.name, shown.line_hash());
        let repeat = seen.entry(identity.clone()).and_modify(|count| *count += 1).or_default();
        let fingerprint = stable_hash(format!("{identity}{repeat}").bytes());
        json!({
            "check_name": finding.rule.name,
            "description": finding.message,
            "fingerprint": format!("{fingerprint:016x}"),
            "severity": match finding.severity {
                Severity::Error => "critical",
                Severity::Warning => "major",
                Severity::Info => "info",
            },
            "location": {"path": file.name, "lines": {"begin": start.line, "end": end.line}},
        })
    });
    print_list(out, issues)?;
    writeln!(out)
}
