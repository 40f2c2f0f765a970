//! One line to a finding, in GCC's shape, which `:make` and problem matchers read.

use std::io::{self, Write};

use crate::places::Shown;
use crate::terminal::{Out, Palette, printable};

pub fn print(out: &mut Out, palette: &Palette, shown: &[Shown]) -> io::Result<()> {
    let (strong, faint) = (palette.strong, palette.faint);
    for Shown { finding, place, .. } in shown {
        let (severity, rule) = (finding.severity, finding.rule.name);
        let (style, message) = (palette.severity(severity), printable(&finding.message));
        writeln!(
            out,
            "{strong}{place}:{strong:#} {style}{severity}:{style:#} {message} {faint}[{rule}]{faint:#}"
        )?;
    }
    Ok(())
}
