//! Reads only a file's directives, which is several times cheaper than lexing it.

use crate::lexer::{self, Lexeme, Lexer};
use crate::{Span, TokenKind};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Include {
    /// The header's name, without its quotes or angle brackets.
    pub name: Span,
    pub is_quoted: bool,
    /// It stands in a conditional other than the file's include guard.
    pub is_conditional: bool,
}

/// What a project needs to know of every file, even of those that nobody is checking.
#[derive(Debug, Clone, Default)]
pub struct Skim {
    pub includes: Vec<Include>,
    /// The name of each `#define`.
    pub defined: Vec<Span>,
    /// Each name in the condition of an `#if`, `#ifdef`, `#ifndef` or `#elif`.
    pub tested: Vec<Span>,
    /// Each name of a header or a CUDA source that stands in a string.
    pub named: Vec<Span>,
}

impl Skim {
    pub fn new(text: &str) -> Self {
        let bytes = text.as_bytes();
        let mut skim = Self::default();
        let mut conditionals = Conditionals::default();
        // That of the last comment with no token before it on its line.
        let mut comment_end = None;
        let follows = |end: Option<usize>, at: usize| {
            end.is_some_and(|end| {
                bytes[end..at].iter().rev().all(|byte| matches!(byte, b' ' | b'\t'))
            })
        };
        let mut at = 0;
        while let Some(found) = memchr::memchr3(b'#', b'/', b'"', &bytes[at..]) {
            at += found;
            at = match bytes[at] {
                b'/' => match lexer::comment_end(bytes, at) {
                    Some(end) if lexer::starts_line(bytes, at) || follows(comment_end, at) => {
                        comment_end = Some(end);
                        end
                    }
                    end => end.unwrap_or(at + 1),
                },
                b'"' if bytes[at.saturating_sub(1)..].starts_with(b"'\"'") => at + 1,
                b'"' => skim.string(bytes, at),
                _ if lexer::starts_line(bytes, at) || follows(comment_end, at) => {
                    skim.directive(text, at, &mut conditionals)
                }
                _ => at + 1,
            };
        }
        skim
    }

    /// Returns the offset of the string's end.
    fn string(&mut self, bytes: &[u8], start: usize) -> usize {
        const EXTENSIONS: [&[u8]; 5] = [b"h", b"cu", b"cuh", b"hpp", b"hip"];
        let end = lexer::quoted_end(bytes, start);
        let string = &bytes[start..end];
        let is_path = |byte: &&u8| byte.is_ascii_alphanumeric() || b"_-/.".contains(byte);
        for dot in memchr::memchr_iter(b'.', string) {
            let extension = string[dot + 1..].iter().take(4).take_while(is_path).count();
            if EXTENSIONS.contains(&&string[dot + 1..dot + 1 + extension]) {
                let stem = string[..dot].iter().rev().take_while(is_path).count();
                self.named.push((start + dot - stem..start + dot + 1 + extension).into());
            }
        }
        end
    }

    /// Returns the offset at which skimming goes on.
    fn directive(&mut self, text: &str, start: usize, conditionals: &mut Conditionals) -> usize {
        let mut end = start + 1;
        let mut words = Lexer::starting_at(text, start)
            .inspect(|(_, span)| end = span.end as usize)
            .take_while(|(lexeme, _)| *lexeme != Lexeme::DirectiveEnd)
            .filter_map(|(lexeme, span)| match lexeme {
                Lexeme::Token(kind) => Some((kind, span)),
                _ => None,
            });
        let keyword = words.next().map_or("", |(_, span)| &text[span]);
        conditionals.seen += usize::from(keyword != "pragma");
        match keyword {
            "include" | "include_next" => {
                if let Some((TokenKind::String, span)) = words.next()
                    && let [first @ (b'"' | b'<'), .., b'"' | b'>'] = text[span].as_bytes()
                {
                    self.includes.push(Include {
                        name: Span::new(span.start + 1, span.end - 1),
                        is_quoted: *first == b'"',
                        is_conditional: conditionals.depth > usize::from(conditionals.in_guard),
                    });
                }
            }
            "define" => {
                if let Some((TokenKind::Identifier, name)) = words.next() {
                    let tested = self.tested.last().map(|&span| &text[span]);
                    conditionals.in_guard |= conditionals.seen == 2 && tested == Some(&text[name]);
                    self.defined.push(name);
                }
                // The body may hold a `#` at the start of a continued line.
                words.for_each(drop);
            }
            "if" | "ifdef" | "ifndef" | "elif" | "elifdef" | "elifndef" => {
                conditionals.depth += usize::from(keyword.starts_with("if"));
                let names = words.filter(|&(kind, _)| kind == TokenKind::Identifier);
                self.tested.extend(names.map(|(_, span)| span).filter(|&s| &text[s] != "defined"));
            }
            "endif" => {
                conditionals.depth = conditionals.depth.saturating_sub(1);
                conditionals.in_guard &= conditionals.depth > 0;
            }
            _ => {}
        }
        end
    }
}

#[derive(Default)]
struct Conditionals {
    depth: usize,
    in_guard: bool,
    /// How many directives have been read.
    seen: usize,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn comments_and_strings_hold_no_directives() {
        let text = "#ifndef G\n#define G\n/*\n#include \"no.h\"\n*/ char c = '\"'; auto s = R\"(\n\
                    #include <no>\n)\";\n # include \"a.h\"\n#if defined(X) && Y\n#include <b>\n#endif\n#endif";
        let skim = Skim::new(text);
        let includes: Vec<_> =
            skim.includes.iter().map(|i| (&text[i.name], i.is_quoted, i.is_conditional)).collect();
        assert_eq!(includes, [("a.h", true, false), ("b", false, true)]);
        assert_eq!(skim.tested.iter().map(|&s| &text[s]).collect::<Vec<_>>(), ["G", "X", "Y"]);
    }
}
