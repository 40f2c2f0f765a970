//! Byte offsets to the protocol's lines and columns, and back.

use std::sync::Arc;

use hiplint_core::{LineIndex, Span};

use crate::lsp::{Position, Range};

/// What a column counts.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Encoding {
    Utf8,
    #[default]
    Utf16,
}

/// A text that can be addressed in the client's units.
pub struct Lines {
    text: Arc<str>,
    index: LineIndex,
    encoding: Encoding,
}

impl Lines {
    pub fn new(text: Arc<str>, encoding: Encoding) -> Self {
        Self { index: LineIndex::new(&text), text, encoding }
    }

    pub fn position(&self, offset: u32) -> Position {
        let line = self.index.line_of(offset);
        let before = &self.text[self.index.line_span(line).start as usize..offset as usize];
        let character = match self.encoding {
            Encoding::Utf16 if !before.is_ascii() => before.encode_utf16().count(),
            _ => before.len(),
        };
        Position { line, character: character as u32 }
    }

    pub fn range(&self, span: Span) -> Range {
        Range { start: self.position(span.start), end: self.position(span.end) }
    }

    /// A position past its line is that line's end, and one inside a character is its start.
    pub fn offset(&self, position: Position) -> u32 {
        let span = self.index.line_span(position.line);
        let line = self.text[span.range()].trim_end_matches(['\n', '\r']);
        let mut units = 0;
        let found = line.char_indices().find(|(_, character)| {
            units += match self.encoding {
                Encoding::Utf8 => character.len_utf8(),
                Encoding::Utf16 => character.len_utf16(),
            };
            units > position.character as usize
        });
        span.start + found.map_or(line.len(), |(at, _)| at) as u32
    }

    /// The ends may come in either order.
    pub fn span(&self, range: Range) -> Span {
        Span::at(self.offset(range.start)).join(Span::at(self.offset(range.end)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const TEXT: &str = "é😀x\r\nab\rc";

    fn at(line: u32, character: u32) -> Position {
        Position { line, character }
    }

    #[test]
    fn columns_count_the_negotiated_unit() {
        for (encoding, column) in [(Encoding::Utf8, 6), (Encoding::Utf16, 3)] {
            let lines = Lines::new(TEXT.into(), encoding);
            assert_eq!(lines.position(6), at(0, column));
            assert_eq!(lines.offset(at(0, column)), 6);
            assert_eq!(lines.position(12), at(2, 0));
        }
    }

    #[test]
    fn positions_outside_the_text_are_clamped() {
        let lines = Lines::new(TEXT.into(), Encoding::Utf16);
        assert_eq!(lines.offset(at(0, 2)), 2);
        assert_eq!(lines.offset(at(0, u32::MAX)), 7);
        assert_eq!(lines.offset(at(u32::MAX, 5)), 13);
        assert_eq!(lines.span(Range { start: at(1, 1), end: at(0, 1) }), Span::new(2, 10));
    }
}
