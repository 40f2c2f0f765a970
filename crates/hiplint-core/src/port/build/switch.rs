//! Writes statements' forms for AMD: in their place, or beside them under a switch.

use crate::Span;
use crate::edits::{line_start, next_line_start};

/// The option that chooses AMD in a build for both vendors.
pub const SWITCH: &str = "USE_HIP";

/// How a language tests the switch.
pub struct Syntax {
    pub if_on: &'static str,
    pub if_off: &'static str,
    pub otherwise: &'static str,
    pub end: &'static str,
    /// What a branch is indented by.
    pub step: &'static str,
}

pub struct Change {
    /// The statement that is there now.
    pub span: Span,
    /// What does no harm to either vendor, and goes first.
    pub for_both: Vec<String>,
    pub for_amd: Vec<String>,
    pub for_nvidia: Vec<String>,
}

impl Change {
    pub fn new(text: &str, span: Span, for_amd: Vec<String>) -> Self {
        Self { span, for_both: Vec::new(), for_amd, for_nvidia: vec![text[span].to_owned()] }
    }

    fn is_switched(&self) -> bool {
        !self.for_amd.is_empty() || !self.for_nvidia.is_empty()
    }
}

/// `changes` are in order. Without a `syntax`, only AMD's forms are kept.
pub fn edits(text: &str, changes: Vec<Change>, syntax: Option<&Syntax>) -> Vec<(Span, String)> {
    let mut runs: Vec<Change> = Vec::new();
    for mut change in changes {
        let joins = |last: &&mut Change| {
            let gap = &text[last.span.end as usize..change.span.start as usize];
            syntax.is_some()
                && change.for_both.is_empty()
                && last.is_switched()
                && gap.trim().is_empty()
                && gap.matches('\n').count() == 1
        };
        match runs.last_mut().filter(joins) {
            Some(last) => {
                last.span.end = change.span.end;
                last.for_amd.append(&mut change.for_amd);
                last.for_nvidia.append(&mut change.for_nvidia);
            }
            None => runs.push(change),
        }
    }
    runs.into_iter().map(|run| edit(text, run, syntax)).collect()
}

fn edit(text: &str, change: Change, syntax: Option<&Syntax>) -> (Span, String) {
    let is_switched = change.is_switched();
    let Change { span, for_both: mut lines, for_amd, for_nvidia } = change;
    match syntax {
        None => lines.extend(for_amd),
        Some(syntax) if is_switched => {
            let inner = |line: &String| format!("{}{line}", syntax.step);
            lines.push(if for_amd.is_empty() { syntax.if_off } else { syntax.if_on }.to_owned());
            lines.extend(for_amd.iter().map(inner));
            let has_both = !for_amd.is_empty() && !for_nvidia.is_empty();
            lines.extend(has_both.then(|| syntax.otherwise.to_owned()));
            lines.extend(for_nvidia.iter().map(inner));
            lines.push(syntax.end.to_owned());
        }
        Some(_) => {}
    }
    let whole = Span::new(line_start(text, span.start), next_line_start(text, span.end));
    if lines.is_empty() && text[whole].trim() == text[span].trim() {
        return (whole, String::new());
    }
    let before = &text[whole.start as usize..span.start as usize];
    let indentation = &before[..before.len() - before.trim_start().len()];
    (span, lines.join(&format!("\n{indentation}")))
}
