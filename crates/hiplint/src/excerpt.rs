//! One line of source, made fit to be shown.

use std::ops::Range;

use unicode_width::UnicodeWidthStr;

use crate::terminal::printable;

/// A longer line is cut down to the part around its mark.
const MAX_BYTES: usize = 160;
const CONTEXT_BYTES: usize = 50;
const TAB: &str = "    ";
const CUT: &str = "...";

/// The part of a line that is shown.
pub struct Excerpt<'a> {
    line: &'a str,
    shown: Range<usize>,
}

impl<'a> Excerpt<'a> {
    /// `focus` is the offset in the line that must be in view.
    pub fn new(line: &'a str, focus: usize) -> Self {
        let fits = line.len() <= MAX_BYTES || focus + CONTEXT_BYTES <= MAX_BYTES;
        let start = if fits { 0 } else { line.floor_char_boundary(focus - CONTEXT_BYTES) };
        Self { line, shown: start..line.floor_char_boundary(start + MAX_BYTES) }
    }

    pub fn shows(&self, offset: usize) -> bool {
        self.shown.start <= offset && (offset < self.shown.end || self.shown.end == self.line.len())
    }

    pub fn text(&self) -> String {
        let end = if self.shown.end < self.line.len() { CUT } else { "" };
        self.text_before(self.shown.end) + end
    }

    /// How many cells stand before an offset in the line.
    pub fn cell_of(&self, offset: usize) -> usize {
        let text = self.text_before(offset);
        if text.is_ascii() { text.len() } else { text.width() }
    }

    /// As much of [`Self::text`] as stands before an offset in the line.
    pub fn text_before(&self, offset: usize) -> String {
        let end = self.line.floor_char_boundary(offset.clamp(self.shown.start, self.shown.end));
        let mut text = String::from(if self.shown.start > 0 { CUT } else { "" });
        for (index, part) in self.line[self.shown.start..end].split('\t').enumerate() {
            text += if index > 0 { TAB } else { "" };
            text += &printable(part);
        }
        text
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn marks_line_up_after_tabs_wide_characters_and_escapes() {
        let line = "\t/* 表é\x1b[2J */ 32";
        let excerpt = Excerpt::new(line, 0);
        assert_eq!(excerpt.text(), "    /* 表é\u{fffd}[2J */ 32");
        assert_eq!(excerpt.cell_of(line.len() - 2), 18);
    }

    #[test]
    fn a_long_line_is_cut_around_its_focus() {
        let line = format!("{0}32{0}", "é".repeat(1000));
        let excerpt = Excerpt::new(&line, 2000);
        assert_eq!(excerpt.text(), format!("...{}32{}...", "é".repeat(25), "é".repeat(54)));
        assert_eq!(excerpt.cell_of(2000), 28);
        assert!(excerpt.shows(2000) && !excerpt.shows(0));
    }
}
