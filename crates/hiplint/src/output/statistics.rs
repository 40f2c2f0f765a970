//! How many findings each rule has, the commonest first.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::io::{self, Write};

use hiplint_core::{FixLevel, Severity};
use serde::Serialize;

use super::json;
use crate::places::Shown;
use crate::terminal::{Out, Palette};

#[derive(Default, Serialize)]
struct Row {
    rule: &'static str,
    count: usize,
    errors: usize,
    warnings: usize,
    info: usize,
    safe_fixes: usize,
    unsafe_fixes: usize,
}

pub fn print(out: &mut Out, palette: &Palette, shown: &[Shown], as_json: bool) -> io::Result<()> {
    let rows = rows(shown);
    if as_json {
        write!(out, "{{\"version\":{},\"statistics\":", json::VERSION)?;
        json::print_list(out, rows.iter())?;
        return writeln!(out, "}}");
    }
    let Some(width) = rows.iter().map(|row| row.rule.len()).max() else { return Ok(()) };
    let strong = palette.strong;
    let columns = "errors  warnings    info  safe fix  unsafe fix";
    writeln!(out, "{strong} count  {:width$}  {columns}{strong:#}", "rule")?;
    for row in &rows {
        write!(out, "{strong}{:6}{strong:#}  {:width$}", row.count, row.rule)?;
        for (count, width, style) in [
            (row.errors, 8, palette.error),
            (row.warnings, 10, palette.warning),
            (row.info, 8, palette.info),
            (row.safe_fixes, 10, palette.added),
            (row.unsafe_fixes, 12, palette.added),
        ] {
            let style = if count == 0 { palette.faint } else { style };
            write!(out, "{style}{count:width$}{style:#}")?;
        }
        writeln!(out)?;
    }
    writeln!(out)
}

fn rows(shown: &[Shown]) -> Vec<Row> {
    let mut rows: BTreeMap<&str, Row> = BTreeMap::new();
    for shown in shown {
        let rule = shown.finding.rule.name;
        let row = rows.entry(rule).or_insert(Row { rule, ..Row::default() });
        row.count += 1;
        match shown.finding.severity {
            Severity::Error => row.errors += 1,
            Severity::Warning => row.warnings += 1,
            Severity::Info => row.info += 1,
        }
        match shown.easiest_fix() {
            Some(FixLevel::Safe) => row.safe_fixes += 1,
            Some(FixLevel::Unsafe) => row.unsafe_fixes += 1,
            Some(FixLevel::Manual) | None => {}
        }
    }
    let mut rows: Vec<Row> = rows.into_values().collect();
    rows.sort_by_key(|row| Reverse(row.count));
    rows
}
