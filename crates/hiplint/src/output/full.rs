//! Findings with their source, in the layout of rustc's diagnostics.
//!
//! A general renderer lays out a grid of cells for each finding. This one only streams lines, so
//! that thousands of findings cost less than the analysis.

use std::fmt::{self, Display};
use std::io::{self, Write};
use std::rc::Rc;

use anstyle::Style;
use hiplint_core::{Fix, FixLevel};

use super::{RELATED_SHOWN, related_left_out};
use crate::excerpt::Excerpt;
use crate::places::{Hunk, Place, Shown};
use crate::terminal::{Out, Palette, printable};

/// A stretch of source to underline.
struct Mark<'a> {
    place: &'a Place,
    label: &'a str,
    sign: &'static str,
    style: Style,
}

struct Printer<'a> {
    out: &'a mut Out,
    palette: &'a Palette,
    /// The digits of the highest line number.
    width: usize,
}

pub fn print(out: &mut Out, palette: &Palette, shown: &[Shown]) -> io::Result<()> {
    shown.iter().try_for_each(|shown| print_finding(out, palette, shown))
}

fn print_finding(out: &mut Out, palette: &Palette, shown: &Shown) -> io::Result<()> {
    let Shown { finding, place, places } = shown;
    let (style, strong) = (palette.severity(finding.severity), palette.strong);
    let (severity, rule) = (finding.severity, finding.rule.name);
    let message = printable(&finding.message);
    writeln!(out, "{style}{severity}[{rule}]{style:#}{strong}: {message}{strong:#}")?;

    let related = finding.related.iter().take(RELATED_SHOWN);
    let related: Vec<_> = related.map(|r| (places.of(&r.location), &r.message)).collect();
    let mut marks = vec![Mark { place, label: "", sign: "^", style }];
    let style = palette.gutter;
    marks.extend(related.iter().map(|(place, label)| Mark { place, label, sign: "-", style }));
    let is_elsewhere = |mark: &Mark| !Rc::ptr_eq(&mark.place.file, &place.file);
    marks.sort_by_key(|mark| {
        (is_elsewhere(mark), &mark.place.file.name, mark.place.start.line, mark.place.span.start)
    });

    let width = marks.iter().map(|mark| mark.place.start.line.ilog10() as usize + 1).max();
    let mut printer = Printer { out, palette, width: width.unwrap_or(1) };
    for marks in marks.chunk_by(|a, b| Rc::ptr_eq(&a.place.file, &b.place.file)) {
        match is_elsewhere(&marks[0]) {
            false => printer.file("-->", place, marks)?,
            true => printer.file(":::", marks[0].place, marks)?,
        }
    }
    if let Some(rest) = related_left_out(shown) {
        printer.row("", "=", format_args!("{rest}"))?;
    }
    if let Some(fix) = finding.fixes.first() {
        printer.fix(shown, fix)?;
    }
    writeln!(out)
}

impl Printer<'_> {
    fn row(&mut self, number: impl Display, bar: &str, text: fmt::Arguments) -> io::Result<()> {
        let (gutter, width) = (self.palette.gutter, self.width);
        writeln!(self.out, "{gutter}{number:>width$} {bar}{gutter:#} {text}")
    }

    fn file(&mut self, arrow: &str, heading: &Place, marks: &[Mark]) -> io::Result<()> {
        let (gutter, width) = (self.palette.gutter, self.width);
        writeln!(self.out, "{:width$}{gutter}{arrow}{gutter:#} {heading}", "")?;
        writeln!(self.out, "{:width$} {gutter}|{gutter:#}", "")?;
        let mut last: Option<(u32, Excerpt)> = None;
        for mark in marks {
            let Place { file, span, start, .. } = mark.place;
            let line = file.line_span(start.line);
            let [from, to] = [span.start, span.end].map(|at| (at - line.start) as usize);
            let excerpt = match last.take() {
                Some((number, excerpt)) if number == start.line && excerpt.shows(from) => excerpt,
                before => {
                    if before.is_some_and(|(number, _)| number + 1 < start.line) {
                        writeln!(self.out, "{:width$} {gutter}:{gutter:#}", "")?;
                    }
                    let excerpt = Excerpt::new(file.slice(line), from);
                    self.row(start.line, "|", format_args!("{}", excerpt.text()))?;
                    excerpt
                }
            };
            let indent = excerpt.cell_of(from);
            let signs = mark.sign.repeat(excerpt.cell_of(to).saturating_sub(indent).max(1));
            let (style, label) = (mark.style, printable(mark.label));
            let gap = if label.is_empty() { "" } else { " " };
            let indent = " ".repeat(indent);
            self.row("", "|", format_args!("{indent}{style}{signs}{gap}{label}{style:#}"))?;
            last = Some((start.line, excerpt));
        }
        Ok(())
    }

    /// Names the fix, and shows the finding's line after it where that stays one line.
    fn fix(&mut self, shown: &Shown, fix: &Fix) -> io::Result<()> {
        let (strong, added) = (self.palette.strong, self.palette.added);
        let kind = if fix.level == FixLevel::Safe { "fix" } else { "unsafe fix" };
        self.row("", "=", format_args!("{strong}{kind}{strong:#}: {}", printable(&fix.title)))?;

        let Place { file, span, start, .. } = &shown.place;
        let line = file.line_span(start.line);
        let is_the_line = |hunk: &Hunk| Rc::ptr_eq(&hunk.file, file) && hunk.before == line;
        match shown.places.hunks(shown.edits_from_line(fix)).next() {
            Some(hunk) if is_the_line(&hunk) && !hunk.after.contains(['\n', '\r']) => {
                let text = Excerpt::new(&hunk.after, (span.start - line.start) as usize).text();
                self.row(start.line, "+", format_args!("{added}{text}{added:#}"))
            }
            _ => Ok(()),
        }
    }
}
