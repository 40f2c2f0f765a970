//! Reads a project's copy of the names that PyTorch's translator knows.

use std::ops::Range;

use hiplint_syntax::limits;
use ruff_python_ast::PySourceType;
use ruff_python_ast::token::{Token, TokenKind};
use ruff_text_size::Ranged;
use rustc_hash::FxHashMap;

/// The entries of a `cuda_to_hip_mappings.py`, by CUDA name.
pub type NameMap = FxHashMap<String, Entry>;

#[derive(Debug)]
pub struct Entry {
    /// From its `(` to its `)`.
    pub whole: Range<usize>,
    /// The two strings, without their quotes.
    pub cuda: Range<usize>,
    pub hip: Range<usize>,
}

/// Reads `("cudaX", "hipX")` and `("cudaX", ("hipX", ...))`, also where the file has errors.
pub fn read(text: &str) -> NameMap {
    let parsed = ruff_python_parser::parse_unchecked_source(text, PySourceType::Python);
    let tokens: Vec<&Token> =
        parsed.tokens().iter().filter(|token| !token.kind().is_trivia()).collect();
    let inside = |token: &Token| {
        let range = Range::<usize>::from(token.range());
        let own = text.get(range.clone()).filter(|_| token.kind() == TokenKind::String)?;
        let quote = own.chars().next().filter(|quote| matches!(quote, '"' | '\''))?;
        let is_plain = !own[1..].strip_suffix(quote)?.contains(['\r', '\n', '\\', quote]);
        is_plain.then_some(range.start + 1..range.end - 1)
    };
    let entry = |tokens: &[&Token]| {
        let [open, cuda, comma, value, after, ..] = tokens else { return None };
        let cuda = inside(cuda)
            .filter(|_| (open.kind(), comma.kind()) == (TokenKind::Lpar, TokenKind::Comma))?;
        let hip = inside(if value.kind() == TokenKind::Lpar { after } else { value })?;
        let mut nesting = 0;
        let length = tokens.iter().take(limits::NAME_MAP_ENTRY_TOKENS).position(|token| {
            nesting += i32::from(token.kind() == TokenKind::Lpar)
                - i32::from(token.kind() == TokenKind::Rpar);
            nesting == 0
        })?;
        // A new entry is a copy of another. A copy of an unclosed string would never be read back.
        let is_whole = |token: &&Token| match token.kind() {
            TokenKind::String => inside(token).is_some(),
            kind => kind != TokenKind::Unknown,
        };
        tokens[..length].iter().all(is_whole).then_some(())?;
        Some((Entry { whole: open.start().into()..tokens[length].end().into(), cuda, hip }, length))
    };
    let (mut map, mut at) = (NameMap::default(), 0);
    while at < tokens.len() {
        if let Some((entry, length)) = entry(&tokens[at..]) {
            map.entry(text[entry.cuda.clone()].to_owned()).or_insert(entry);
            at += length;
        }
        at += 1;
    }
    map
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_unclosed_string_is_no_entry() {
        for text in ["[('a', 'b\n),\n]", "[('a', 'b\rc'),\n]", "[('a', 'b', 'c\r', d # e\n)]"] {
            assert!(read(text).is_empty(), "{text}");
        }
    }

    #[test]
    fn both_formats_of_a_map_are_read() {
        let text = "M = [('a', 'b'),\n# ('no', 'no'),\n(\n \"c\",\n (\"d\", \"kind\", API),\n)]";
        let mut pairs: Vec<_> = read(text).into_iter().map(|(k, e)| (k, &text[e.hip])).collect();
        pairs.sort();
        assert_eq!(pairs, [("a".to_owned(), "b"), ("c".to_owned(), "d")]);
    }
}
