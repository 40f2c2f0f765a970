//! Byte offsets to lines, and back.

use crate::Span;

/// Where the lines of a text start. A line ends at LF, CRLF or a lone CR. Lines count from 0.
#[derive(Debug, Clone)]
pub struct LineIndex {
    starts: Vec<u32>,
    text_len: u32,
}

impl LineIndex {
    pub fn new(text: &str) -> Self {
        let bytes = text.as_bytes();
        let ends = memchr::memchr2_iter(b'\n', b'\r', bytes)
            .filter(|&at| bytes[at] == b'\n' || bytes.get(at + 1) != Some(&b'\n'));
        let starts = std::iter::once(0).chain(ends.map(|at| at as u32 + 1)).collect();
        Self { starts, text_len: text.len() as u32 }
    }

    pub fn line_count(&self) -> u32 {
        self.starts.len() as u32
    }

    pub fn line_of(&self, offset: u32) -> u32 {
        self.starts.partition_point(|&start| start <= offset) as u32 - 1
    }

    /// The line with its terminator. A line past the end is the empty span at the end of the text.
    pub fn line_span(&self, line: u32) -> Span {
        let start_of = |line: usize| self.starts.get(line).copied().unwrap_or(self.text_len);
        Span::new(start_of(line as usize), start_of(line as usize + 1))
    }
}
