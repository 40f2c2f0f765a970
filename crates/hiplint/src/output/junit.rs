//! JUnit XML: a suite for each file, and a failed case for each finding.

use std::fmt::{self, Write as _};
use std::io::{self, Write};

use super::message_with_related;
use crate::places::{Position, Shown};
use crate::terminal::{Out, is_unprintable};

pub fn print(out: &mut Out, shown: &[Shown]) -> io::Result<()> {
    writeln!(out, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
    let (tests, failures) = (shown.len().max(1), shown.len());
    writeln!(
        out,
        r#"<testsuites name="hiplint" tests="{tests}" failures="{failures}" errors="0">"#
    )?;
    if shown.is_empty() {
        // Several CI servers fail a job whose report has no case.
        writeln!(out, r#"  <testsuite name="hiplint" tests="1" failures="0" errors="0">"#)?;
        writeln!(out, r#"    <testcase name="No findings" classname="hiplint"/>"#)?;
        writeln!(out, "  </testsuite>")?;
    }
    for in_file in shown.chunk_by(|a, b| a.place.file.name == b.place.file.name) {
        let (name, count) = (Escaped(&in_file[0].place.file.name), in_file.len());
        writeln!(
            out,
            r#"  <testsuite name="{name}" tests="{count}" failures="{count}" errors="0">"#
        )?;
        in_file.iter().try_for_each(|shown| print_case(out, shown))?;
        writeln!(out, "  </testsuite>")?;
    }
    writeln!(out, "</testsuites>")
}

fn print_case(out: &mut Out, shown: &Shown) -> io::Result<()> {
    let (finding, Position { line, column }) = (&shown.finding, shown.place.start);
    let (rule, severity) = (finding.rule.name, finding.severity);
    let details = format!("{}: {}", shown.place, message_with_related(shown));
    let [file, message, details] =
        [&shown.place.file.name, &finding.message, &details].map(|t| Escaped(t));
    let place = format!(r#"classname="{file}" file="{file}" line="{line}""#);
    writeln!(out, r#"    <testcase name="{rule} at {line}:{column}" {place}>"#)?;
    writeln!(out, r#"      <failure type="{severity}" message="{message}">{details}</failure>"#)?;
    writeln!(out, "    </testcase>")
}

/// Text for an attribute or an element.
struct Escaped<'a>(&'a str);

impl fmt::Display for Escaped<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.chars().try_for_each(|c| match c {
            '&' => f.write_str("&amp;"),
            '<' => f.write_str("&lt;"),
            '>' => f.write_str("&gt;"),
            '"' => f.write_str("&quot;"),
            '\t' | '\n' | '\r' => write!(f, "&#{};", u32::from(c)),
            // XML 1.0 has no way to write these.
            '\0'..='\x1f' | '\u{fffe}' | '\u{ffff}' => f.write_char(char::REPLACEMENT_CHARACTER),
            _ if is_unprintable(c) => write!(f, "&#{};", u32::from(c)),
            _ => f.write_char(c),
        })
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn markup_line_breaks_and_control_characters_are_escaped() {
        let escaped = super::Escaped("<a b=\"&\">\n\x1b").to_string();
        assert_eq!(escaped, "&lt;a b=&quot;&amp;&quot;&gt;&#10;\u{fffd}");
    }
}
