//! Workflow commands, which GitHub Actions turns into annotations on a pull request.

use std::io::{self, Write};

use hiplint_core::Severity;

use super::message_with_related;
use crate::places::{Place, Shown};
use crate::terminal::{Out, is_unprintable};

pub fn print(out: &mut Out, shown: &[Shown]) -> io::Result<()> {
    for shown in shown {
        let Place { file, start, end, .. } = &shown.place;
        let command = match shown.finding.severity {
            Severity::Error => "error",
            Severity::Warning => "warning",
            Severity::Info => "notice",
        };
        let (rule, name) = (shown.finding.rule.name, escape_property(&file.name));
        write!(out, "::{command} title=hiplint ({rule}),file={name}")?;
        write!(out, ",line={},endLine={}", start.line, end.line)?;
        // GitHub drops an annotation that has columns and spans several lines.
        if start.line == end.line {
            write!(out, ",col={},endColumn={}", start.column, end.column)?;
        }
        // The job's log shows only the message, so it repeats the place.
        let message = format!("{}: {}", shown.place, message_with_related(shown));
        writeln!(out, "::{}", escape_message(&message))?;
    }
    Ok(())
}

fn escape_message(text: &str) -> String {
    let text = text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A");
    text.replace(|c| c != '\t' && is_unprintable(c), "\u{fffd}")
}

fn escape_property(text: &str) -> String {
    escape_message(text).replace(':', "%3A").replace(',', "%2C")
}

#[cfg(test)]
mod tests {
    #[test]
    fn text_cannot_start_another_command() {
        assert_eq!(super::escape_message("5%\r\n::error::x"), "5%25%0D%0A::error::x");
        assert_eq!(super::escape_property("a,b::c\n"), "a%2Cb%3A%3Ac%0A");
    }
}
