//! Cuts text into lexemes. Any text is accepted, and every byte but white space lands in one.

use memchr::{memchr2, memmem};

use crate::{Span, TokenKind, limits};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Lexeme {
    Token(TokenKind),
    Comment,
    /// The `#` that opens a directive.
    DirectiveStart,
    /// The empty span where a directive's last line ends.
    DirectiveEnd,
}

pub(crate) struct Lexer<'a> {
    bytes: &'a [u8],
    at: usize,
    at_line_start: bool,
    /// How many tokens the open directive has, if one is open.
    directive_tokens: Option<u32>,
    expects_header_name: bool,
    /// The file is a Jinja template, so `{{ x }}` is a placeholder and not two braces.
    is_template: bool,
}

impl<'a> Lexer<'a> {
    pub(crate) fn new(text: &'a str) -> Self {
        Self { is_template: is_template(text.as_bytes()), ..Self::starting_at(text, 0) }
    }

    /// Starts at the first token of a line.
    pub(crate) fn starting_at(text: &'a str, at: usize) -> Self {
        Self {
            bytes: text.as_bytes(),
            at,
            at_line_start: true,
            directive_tokens: None,
            expects_header_name: false,
            is_template: false,
        }
    }

    /// Starts at a token of the code.
    pub(crate) fn inside_line(text: &'a str, at: usize) -> Self {
        Self { at_line_start: false, ..Self::starting_at(text, at) }
    }

    fn peek(&self, ahead: usize) -> u8 {
        self.bytes.get(self.at + ahead).copied().unwrap_or(0)
    }

    /// Stops at a token, at the end of the text, or at the line end that closes a directive.
    fn skip_white_space(&mut self) {
        while let Some(&byte) = self.bytes.get(self.at) {
            match byte {
                b' ' | b'\t' | 0x0b | 0x0c => self.at += 1,
                b'\n' | b'\r' if self.directive_tokens.is_none() => {
                    self.at_line_start = true;
                    self.at += 1;
                }
                b'\\' => match continuation_end(self.bytes, self.at) {
                    Some(end) => self.at = end,
                    None => return,
                },
                _ => return,
            }
        }
    }

    fn comment_end(&self) -> Option<usize> {
        match (self.peek(0), self.peek(1)) {
            (b'/', _) => comment_end(self.bytes, self.at),
            (b'{', b'%') if self.is_template => Some(past(self.bytes, self.at + 2, b"%}")),
            (b'{', b'#') if self.is_template && self.directive_tokens.is_none() => {
                Some(past(self.bytes, self.at + 2, b"#}"))
            }
            _ => None,
        }
    }

    fn placeholder_end(&self, at: usize) -> Option<usize> {
        if !self.is_template || !self.bytes[at..].starts_with(b"{{") {
            return None;
        }
        let window = &self.bytes[at..self.bytes.len().min(at + limits::PLACEHOLDER_BYTES)];
        memmem::find(window, b"}}").map(|close| at + close + 2)
    }

    fn word(&self) -> (TokenKind, usize) {
        let mut end = self.at;
        loop {
            end += self.bytes[end..].iter().take_while(|&&byte| is_word_byte(byte)).count();
            match self.placeholder_end(end) {
                Some(after) => end = after,
                None => break,
            }
        }
        if let Some(b'"' | b'\'') = self.bytes.get(end)
            && let b"L" | b"u" | b"U" | b"u8" | b"R" | b"LR" | b"uR" | b"UR" | b"u8R" =
                &self.bytes[self.at..end]
        {
            return self.quoted(end);
        }
        (TokenKind::Identifier, end)
    }

    fn quoted(&self, quote: usize) -> (TokenKind, usize) {
        let kind = if self.bytes[quote] == b'"' { TokenKind::String } else { TokenKind::Character };
        (kind, quoted_end(self.bytes, quote))
    }

    fn number_end(&self) -> usize {
        let mut end = self.at + 1;
        while let Some(&byte) = self.bytes.get(end) {
            let continues = match byte {
                b'+' | b'-' => matches!(self.bytes[end - 1], b'e' | b'E' | b'p' | b'P'),
                b'\'' => self.bytes.get(end + 1).is_some_and(u8::is_ascii_alphanumeric),
                _ => byte == b'.' || is_word_byte(byte),
            };
            if !continues {
                break;
            }
            end += 1;
        }
        end
    }

    fn punctuation_len(&self) -> usize {
        match [self.peek(0), self.peek(1), self.peek(2)] {
            [b'<', b'<', b'<' | b'='] | [b'>', b'>', b'>' | b'='] => 3,
            [b'.', b'.', b'.'] | [b'<', b'=', b'>'] => 3,
            [first @ (b'<' | b'>' | b'+' | b'-' | b'&' | b'|' | b':' | b'#'), second, _]
                if first == second =>
            {
                2
            }
            [b'-', b'>', _] => 2,
            [first, b'=', _] if b"<>=!+-*/%&|^".contains(&first) => 2,
            _ => 1,
        }
    }

    fn token(&self) -> (TokenKind, usize) {
        match self.peek(0) {
            b'0'..=b'9' => (TokenKind::Number, self.number_end()),
            b'.' if self.peek(1).is_ascii_digit() => (TokenKind::Number, self.number_end()),
            byte if is_word_byte(byte) => self.word(),
            b'{' if self.placeholder_end(self.at).is_some() => self.word(),
            b'(' | b'[' | b'{' => (TokenKind::Open, self.at + 1),
            b')' | b']' | b'}' => (TokenKind::Close, self.at + 1),
            b'"' | b'\'' => self.quoted(self.at),
            b'<' if self.expects_header_name => {
                let line = &self.bytes[self.at..line_end(self.bytes, self.at)];
                let len = memchr::memchr(b'>', line).map_or(line.len(), |close| close + 1);
                (TokenKind::String, self.at + len)
            }
            _ => (TokenKind::Punctuation, self.at + self.punctuation_len()),
        }
    }
}

impl Iterator for Lexer<'_> {
    type Item = (Lexeme, Span);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        self.skip_white_space();
        let start = self.at;
        if matches!(self.bytes.get(start), None | Some(b'\n' | b'\r')) {
            self.expects_header_name = false;
            self.directive_tokens.take()?;
            return Some((Lexeme::DirectiveEnd, Span::at(start as u32)));
        }
        if let Some(end) = self.comment_end() {
            self.at = end;
            return Some((Lexeme::Comment, (start..end).into()));
        }
        if std::mem::take(&mut self.at_line_start) && self.bytes[start] == b'#' {
            self.directive_tokens = Some(0);
            self.at += 1;
            return Some((Lexeme::DirectiveStart, (start..self.at).into()));
        }
        let (kind, end) = self.token();
        self.at = end;
        if let Some(count) = &mut self.directive_tokens {
            *count += 1;
            self.expects_header_name =
                *count == 1 && self.bytes[start..end].starts_with(b"include");
        }
        Some((Lexeme::Token(kind), (start..end).into()))
    }
}

/// Bytes past ASCII count as letters, so no token ends inside a character.
pub(crate) fn is_word_byte(byte: u8) -> bool {
    static TABLE: [bool; 256] = {
        let mut table = [false; 256];
        let mut at = 0;
        while at < 256 {
            let byte = at as u8;
            table[at] = byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | 0x80..);
            at += 1;
        }
        table
    };
    TABLE[byte as usize]
}

/// A line that starts with `{%` is never C++.
pub(crate) fn is_template(bytes: &[u8]) -> bool {
    memmem::find_iter(bytes, b"{%").any(|at| starts_line(bytes, at))
}

pub(crate) fn starts_line(bytes: &[u8], at: usize) -> bool {
    let before = bytes[..at].iter().rfind(|byte| !matches!(byte, b' ' | b'\t'));
    matches!(before, None | Some(b'\n' | b'\r'))
}

fn past(bytes: &[u8], from: usize, closer: &[u8]) -> usize {
    memmem::find(&bytes[from..], closer).map_or(bytes.len(), |at| from + at + closer.len())
}

fn line_end(bytes: &[u8], from: usize) -> usize {
    memchr2(b'\n', b'\r', &bytes[from..]).map_or(bytes.len(), |at| from + at)
}

/// Where the next line starts, if the backslash at `at` joins it to this one.
fn continuation_end(bytes: &[u8], at: usize) -> Option<usize> {
    let blanks = bytes[at + 1..].iter().take_while(|byte| matches!(byte, b' ' | b'\t')).count();
    let end = at + 1 + blanks;
    match &bytes[end..] {
        [b'\r', b'\n', ..] => Some(end + 2),
        [b'\n' | b'\r', ..] => Some(end + 1),
        _ => None,
    }
}

/// The end of the comment that the `/` at `at` opens, if it opens one.
pub(crate) fn comment_end(bytes: &[u8], at: usize) -> Option<usize> {
    match bytes.get(at + 1)? {
        b'*' => Some(past(bytes, at + 2, b"*/")),
        b'/' => {
            let mut end = line_end(bytes, at);
            while bytes[end - 1] == b'\\'
                && !ends_in_half_a_character(&bytes[..end - 1])
                && let Some(next_line) = continuation_end(bytes, end - 1)
            {
                end = line_end(bytes, next_line);
            }
            Some(end)
        }
        _ => None,
    }
}

/// In Shift-JIS, GBK and Big5 a character can end in the byte of `\`. Where an editor or a guess
/// took the file for something else, its first half is a letter of an alphabet, a sign or U+FFFD.
fn ends_in_half_a_character(before: &[u8]) -> bool {
    matches!(before, [.., 0xc2..=0xdf, _] | [.., 0xe0..=0xe2, _, _] | [.., 0xef, 0xbf, 0xbd])
}

/// The end of the literal that opens at `quote`. An unclosed one ends with its line.
pub(crate) fn quoted_end(bytes: &[u8], quote: usize) -> usize {
    if let Some(end) = raw_string_end(bytes, quote) {
        return end;
    }
    let mut at = quote + 1;
    while let Some(&byte) = bytes.get(at) {
        match byte {
            b'\n' | b'\r' => return at,
            b'\\' => at = continuation_end(bytes, at).unwrap_or(at + 2),
            _ if byte == bytes[quote] => return at + 1,
            _ => at += 1,
        }
    }
    bytes.len()
}

fn raw_string_end(bytes: &[u8], quote: usize) -> Option<usize> {
    const LONGEST_DELIMITER: usize = 16;
    let prefix_len = bytes[..quote].iter().rev().take(4).take_while(|&&b| is_word_byte(b)).count();
    let prefix = &bytes[quote - prefix_len..quote];
    if bytes[quote] != b'"' || !matches!(prefix, b"R" | b"LR" | b"uR" | b"UR" | b"u8R") {
        return None;
    }
    let rest = &bytes[quote + 1..];
    let delimiter_len = rest.iter().take(LONGEST_DELIMITER + 1).position(|&byte| byte == b'(')?;
    let closer = [b")", &rest[..delimiter_len], b"\""].concat();
    Some(past(bytes, quote + delimiter_len + 2, &closer))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn texts(source: &str) -> Vec<&str> {
        Lexer::new(source).map(|(_, span)| &source[span]).collect()
    }

    #[test]
    fn literals_are_single_tokens() {
        assert_eq!(texts("0xFFFF'FFFFu+1e-3f"), ["0xFFFF'FFFFu", "+", "1e-3f"]);
        assert_eq!(texts(r#"R"x(a)" b)x" u8"\"" '\''"#), [r#"R"x(a)" b)x""#, r#"u8"\"""#, r"'\''"]);
        assert_eq!(texts("#include <a//b.h>"), ["#", "include", "<a//b.h>", ""]);
    }

    #[test]
    fn a_backslash_continues_directives_and_comments() {
        assert_eq!(texts("#define A \\\r\n 1\r\nb"), ["#", "define", "A", "1", "", "b"]);
        assert_eq!(texts("// a \\\n b\nc"), ["// a \\\n b", "c"]);
    }

    #[test]
    fn half_of_a_misread_character_continues_nothing() {
        for half in ["•", "ƒ", "\u{fffd}"] {
            assert_eq!(texts(&format!("// {half}\\\nb"))[1..], ["b"]);
        }
        assert_eq!(texts("// 表\\\nb").len(), 1);
    }

    #[test]
    fn placeholders_count_only_in_templates() {
        assert_eq!(texts("{% if a %}\nf_{{ x }}_k(1)")[1], "f_{{ x }}_k");
        assert_eq!(texts("a{{1}}").len(), 6);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn lexemes_cover_all_but_white_space(
            source in r#"(R"|[a-c0-9é😀 \t\r\n\\"'/*#<>=.(){}%]|include){0,60}"#
        ) {
            let mut end = 0;
            for (_, span) in Lexer::new(&source).chain([(Lexeme::Comment, Span::at(source.len() as u32))]) {
                let gap = &source[end..span.start as usize];
                prop_assert!(gap.chars().all(|c| c.is_ascii_whitespace() || c == '\\'), "{gap:?}");
                prop_assert!(source.is_char_boundary(span.end as usize));
                end = span.end as usize;
            }
        }
    }
}
