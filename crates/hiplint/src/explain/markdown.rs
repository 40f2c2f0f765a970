//! Lays out our own Markdown for a terminal: headings, paragraphs, lists, tables and code.

use std::io::{self, Write};

use anstyle::Style;
use unicode_width::UnicodeWidthStr;

use crate::terminal::{Out, Palette};

const WIDTH: usize = 80;
/// A table that is wider than this is shown as a list.
const TABLE_WIDTH: usize = 100;

pub fn print(out: &mut Out, palette: &Palette, markdown: &str) -> io::Result<()> {
    let mut lines = markdown.lines().peekable();
    let mut is_first = true;
    while let Some(line) = lines.next() {
        if line.trim().is_empty() {
            continue;
        }
        if !std::mem::take(&mut is_first) {
            writeln!(out)?;
        }
        let mut block = vec![line];
        if is_fence(line) {
            for code in lines.by_ref().take_while(|line| !is_fence(line)) {
                writeln!(out, "{}", format!("    {code}").trim_end())?;
            }
        } else if let Some(heading) = heading(line) {
            let style = palette.strong.underline();
            let (style, rule) =
                if is_plain(palette) { (Style::new(), true) } else { (style, false) };
            writeln!(out, "{style}{heading}{style:#}")?;
            if rule {
                let mark = if line.starts_with("## ") { "-" } else { "=" };
                writeln!(out, "{}", mark.repeat(heading.width()))?;
            }
        } else if line.starts_with('|') {
            block.extend(std::iter::from_fn(|| lines.next_if(|line| line.starts_with('|'))));
            print_table(out, palette, &block)?;
        } else {
            let continues = |line: &&str| {
                !line.trim().is_empty()
                    && !is_fence(line)
                    && !line.starts_with('|')
                    && heading(line).is_none()
            };
            block.extend(std::iter::from_fn(|| lines.next_if(continues)));
            print_prose(out, palette, &block)?;
        }
    }
    Ok(())
}

/// Each term, with its text beside it.
pub fn print_definitions<'a>(
    out: &mut Out,
    palette: &Palette,
    rows: impl Iterator<Item = (&'a str, &'a str)> + Clone,
) -> io::Result<()> {
    let column = rows.clone().map(|(term, _)| term.width()).max().unwrap_or_default() + 2;
    for (term, text) in rows {
        let style = palette.strong;
        write!(out, "{style}{term}{style:#}{}", " ".repeat(column - term.width()))?;
        print_wrapped(out, &words(palette, text), column, TABLE_WIDTH)?;
    }
    Ok(())
}

fn is_plain(palette: &Palette) -> bool {
    palette.strong.is_plain()
}

fn is_fence(line: &str) -> bool {
    line.trim_start().starts_with("```")
}

fn heading(line: &str) -> Option<String> {
    let text = line.strip_prefix('#')?.trim_start_matches('#').strip_prefix(' ')?;
    Some(text.replace('`', ""))
}

/// The `- ` or `1. ` that starts a list's item, with its indentation.
fn list_marker(line: &str) -> Option<&str> {
    let rest = line.trim_start();
    let after_number = rest.trim_start_matches(|c: char| c.is_ascii_digit());
    let numbered = after_number.strip_prefix(". ").filter(|_| after_number.len() < rest.len());
    rest.strip_prefix("- ").or(numbered).map(|text| &line[..line.len() - text.len()])
}

/// Paragraphs and list items that follow each other without a blank line.
fn print_prose(out: &mut Out, palette: &Palette, lines: &[&str]) -> io::Result<()> {
    for item in lines.chunk_by(|_, next| list_marker(next).is_none()) {
        let marker = list_marker(item[0]).unwrap_or_default();
        write!(out, "{marker}")?;
        print_wrapped(out, &words(palette, &item.join(" ")[marker.len()..]), marker.len(), WIDTH)?;
    }
    Ok(())
}

fn print_table(out: &mut Out, palette: &Palette, lines: &[&str]) -> io::Result<()> {
    let is_rule = |line: &&&str| line.chars().all(|c| "|-: ".contains(c));
    let mut rows: Vec<Vec<String>> =
        lines.iter().filter(|l| !is_rule(l)).map(|l| cells(l)).collect();
    let Some(head) = rows.first().cloned() else { return Ok(()) };
    rows[0] = head.iter().map(|cell| format!("**{cell}**")).collect();
    let styled: Vec<Vec<Word>> =
        rows.iter().map(|row| row.iter().map(|cell| line(palette, cell)).collect()).collect();
    let width =
        |at: usize| styled.iter().filter_map(|row| row.get(at)).map(|cell| cell.width).max();
    let widths: Vec<usize> = (0..).map_while(width).collect();
    if widths.iter().map(|width| width + 2).sum::<usize>() > TABLE_WIDTH {
        let item = |row: &Vec<String>| {
            let filled = head.iter().zip(row).skip(1).filter(|(_, cell)| !cell.is_empty());
            let rest: String =
                filled.map(|(label, cell)| format!("\n  - {label}: {cell}")).collect();
            format!("- {}{rest}\n", row[0])
        };
        let list: String = rows[1..].iter().map(item).collect();
        return print_prose(out, palette, &list.lines().collect::<Vec<_>>());
    }
    for row in &styled {
        let padded = row
            .iter()
            .zip(&widths)
            .map(|(cell, width)| format!("  {}{}", cell.text, " ".repeat(width - cell.width)));
        writeln!(out, "{}", padded.collect::<String>().trim_end())?;
    }
    Ok(())
}

fn cells(row: &str) -> Vec<String> {
    let row = row.trim().replace("\\|", "\0");
    let inside = row.strip_prefix('|').unwrap_or(&row);
    let inside = inside.strip_suffix('|').unwrap_or(inside);
    inside.split('|').map(|cell| cell.trim().replace('\0', "|")).collect()
}

/// Text with its colours, and the number of columns that it fills.
#[derive(Default)]
struct Word {
    text: String,
    width: usize,
}

impl Word {
    fn push(&mut self, text: &str, style: Style) {
        if !text.is_empty() {
            self.text += &format!("{style}{text}{style:#}");
            self.width += text.width();
        }
    }
}

/// Code keeps its backticks when there is no colour to mark it.
fn words(palette: &Palette, text: &str) -> Vec<Word> {
    let mut words = vec![Word::default()];
    let mut add = |text: &str, style: Style| {
        for (index, part) in text.split(' ').enumerate() {
            if index > 0 && words.last().is_some_and(|word| word.width > 0) {
                words.push(Word::default());
            }
            words.last_mut().into_iter().for_each(|word| word.push(part, style));
        }
    };
    let mut is_strong = false;
    for (index, span) in text.split('`').enumerate() {
        if index % 2 == 1 && is_plain(palette) {
            add(&format!("`{span}`"), Style::new());
        } else if index % 2 == 1 {
            add(span, Style::new().fg_color(palette.info.get_fg_color()));
        } else {
            for (index, part) in span.split("**").enumerate() {
                is_strong ^= index > 0;
                add(part, if is_strong { palette.strong } else { Style::new() });
            }
        }
    }
    words
}

fn line(palette: &Palette, text: &str) -> Word {
    let words = words(palette, text);
    let width = words.iter().map(|word| word.width + 1).sum::<usize>() - 1;
    Word { text: words.into_iter().map(|word| word.text).collect::<Vec<_>>().join(" "), width }
}

/// Continues a line that has `indent` columns already, and indents further lines alike.
fn print_wrapped(out: &mut Out, words: &[Word], indent: usize, width: usize) -> io::Result<()> {
    let mut column = indent;
    for word in words.iter().filter(|word| word.width > 0) {
        if column > indent && column + 1 + word.width > width {
            write!(out, "\n{:indent$}", "")?;
            column = indent;
        } else if column > indent {
            write!(out, " ")?;
            column += 1;
        }
        write!(out, "{}", word.text)?;
        column += word.width;
    }
    writeln!(out)
}
