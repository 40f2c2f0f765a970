//! Makes a file from the one before an edit, lexing only the tokens around the edit.
//!
//! The result is the same as if the whole text had been lexed.

use std::ops::Range;
use std::sync::Arc;

use crate::lexer::{Lexeme, Lexer, is_template};
use crate::names::Names;
use crate::token::RawToken;
use crate::{SourceFile, Span, TokenKind};

/// The one stretch in which two texts differ. Its ends need not lie between characters.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct TextChange {
    pub old: Span,
    pub new: Span,
}

impl TextChange {
    pub fn between(old: &str, new: &str) -> Self {
        const BLOCK: usize = 256;
        let (old, new) = (old.as_bytes(), new.as_bytes());
        let mut start =
            BLOCK * old.chunks_exact(BLOCK).zip(new.chunks(BLOCK)).take_while(same).count();
        start += old[start..].iter().zip(&new[start..]).take_while(same).count();
        let blocks = old[start..].rchunks_exact(BLOCK).zip(new[start..].rchunks(BLOCK));
        let mut kept = BLOCK * blocks.take_while(same).count();
        let [old_rest, new_rest] = [old, new].map(|all| all[start..all.len() - kept].iter().rev());
        kept += old_rest.zip(new_rest).take_while(same).count();
        Self { old: (start..old.len() - kept).into(), new: (start..new.len() - kept).into() }
    }

    /// Where an offset that lies outside the change is afterwards.
    pub fn moved(self, offset: u32) -> u32 {
        if offset < self.old.end { offset } else { offset - self.old.end + self.new.end }
    }

    pub fn moved_span(self, span: Span) -> Span {
        if span.start < self.old.end {
            return span;
        }
        Span::new(self.moved(span.start), self.moved(span.end))
    }
}

fn same<T: PartialEq>((one, other): &(T, T)) -> bool {
    one == other
}

/// The code that has been lexed again.
struct Window {
    /// It starts and ends between lexemes, and holds no directive.
    change: TextChange,
    replaced: Range<usize>,
    tokens: Vec<RawToken>,
    comments: Vec<Span>,
}

impl SourceFile {
    /// The same file with another text.
    pub fn edited(&self, text: Arc<str>) -> Self {
        match self.window(&text) {
            Some(window) => self.spliced(text, window),
            None => Self::named(self.path().clone(), text),
        }
    }

    /// There is none if the edit may bear on directives, or on which branches are set aside.
    fn window(&self, text: &str) -> Option<Window> {
        /// How far the lexer looks back from a quote, and ahead from that of a raw string.
        const BEHIND: u32 = 4;
        const AHEAD: usize = 20;
        let edit = TextChange::between(self.text(), text);
        let before = &text.as_bytes()[..edit.new.start as usize];
        let before = &before[before.len().saturating_sub(AHEAD)..];
        if before.windows(2).any(|pair| pair == b"R\"")
            || [self.text(), text].iter().any(|text| is_template(text.as_bytes()))
        {
            return None;
        }
        let code = &self.tokens[..self.code_end as usize];
        let from = |offset: u32| 1 + code[1..].partition_point(|token| token.span.start < offset);
        let directives = &self.directives.all;
        let next = directives.partition_point(|directive| directive.span.start < edit.old.start);
        let gap_start = directives[..next].last().map_or(0, |directive| directive.span.end);
        let gap_end = directives.get(next).map(|directive| directive.span.start);
        // Three tokens can become one, as the dots of `...` do.
        let first = from(edit.old.start).saturating_sub(3).max(from(gap_start));
        let start = code.get(first).filter(|token| token.span.start < edit.old.start)?.span.start;

        let (mut tokens, mut comments) = (Vec::new(), Vec::new());
        let mut lexer = Lexer::inside_line(text, start as usize);
        let (old_end, new_end) = loop {
            let Some((lexeme, span)) = lexer.next() else {
                gap_end.is_none().then_some(())?;
                break (self.text().len() as u32, text.len() as u32);
            };
            let was = span.start.checked_sub(edit.new.end).map(|past| edit.old.end + past);
            let is_in_step = |was: &u32| {
                *was >= edit.old.end + BEHIND
                    && gap_end.is_none_or(|end| *was < end)
                    && code.get(from(*was)).is_some_and(|token| token.span.start == *was)
            };
            match (lexeme, was.filter(is_in_step)) {
                (Lexeme::Token(_), Some(was)) => break (was, span.start),
                (Lexeme::Token(kind), None) => tokens.push(RawToken::new(kind, span, 0)),
                (Lexeme::Comment, _) => comments.push(span),
                _ => break (was.filter(|_| was == gap_end)?, span.start),
            }
        };
        let replaced = first..from(old_end);
        let mut around = std::iter::successors(self.branch_at(start), |branch| branch.parent());
        let has_rival = around.any(|branch| branch.previous().or(branch.next()).is_some());
        let balance = crate::directive::bracket_balance;
        let change = TextChange { old: Span::new(start, old_end), new: Span::new(start, new_end) };
        (!has_rival || balance(&tokens) == balance(&code[replaced.clone()])).then_some(Window {
            change,
            replaced,
            tokens,
            comments,
        })
    }

    fn spliced(&self, text: Arc<str>, window: Window) -> Self {
        let Window { change, replaced, tokens: mut fresh, comments } = window;
        let (mut names, ids) = self.names_after(&text, change, &replaced, &fresh);
        let mut mentions = Vec::new();
        for (token, index) in fresh.iter_mut().zip(replaced.start as u32..) {
            let name = token.has_kind(TokenKind::Identifier).then(|| &text[token.span]);
            if let Some(id) = name.and_then(|name| names.find(&text, name)) {
                *token = token.with(token.span, id);
                mentions.push((id, index));
            }
        }
        mentions.sort_unstable();
        let kept = |token: &RawToken| {
            let is_name = token.has_kind(TokenKind::Identifier);
            let id = ids[if is_name { token.payload() as usize + 1 } else { 0 }];
            token.with(change.moved_span(token.span), id)
        };
        let moved = |index: u32| index + fresh.len() as u32 - replaced.len() as u32;
        let mut tokens = Vec::with_capacity(moved(self.tokens.len() as u32) as usize);
        tokens.extend(self.tokens[..replaced.start].iter().map(kept));
        tokens.extend_from_slice(&fresh);
        tokens.extend(self.tokens[replaced.end..].iter().map(kept));

        let was = |name: &str| self.occurrence_indices(name);
        let old: Vec<_> = names.spellings().iter().map(|&span| was(&text[span])).collect();
        let mut mentions = mentions.into_iter().peekable();
        names.index_by(&self.names, |id, all| {
            let old = old[id as usize];
            let count_before = |end: usize| old.partition_point(|&index| (index as usize) < end);
            all.extend_from_slice(&old[..count_before(replaced.start)]);
            all.extend(std::iter::from_fn(|| Some(mentions.next_if(|it| it.0 == id)?.1)));
            all.extend(old[count_before(replaced.end)..].iter().map(|&index| moved(index)));
        });

        let earlier = self.comments.iter().filter(|span| span.start < change.old.start).copied();
        let later = self.comments.iter().filter(|span| span.start >= change.old.end);
        let file = Self {
            path: self.path().clone(),
            tokens,
            code_end: moved(self.code_end),
            set_aside_start: moved(self.set_aside_start),
            comments: earlier.chain(comments).chain(later.map(|&s| change.moved_span(s))).collect(),
            names,
            directives: self.directives.moved(change, moved),
            items: Vec::new(),
            has_unclosed_brace: false,
            too_deep: None,
            text,
        };
        file.outlined()
    }

    /// The new text's names in the order of their first mentions. Also a zero, and then the new
    /// id of each old name.
    fn names_after(
        &self,
        text: &str,
        change: TextChange,
        replaced: &Range<usize>,
        fresh: &[RawToken],
    ) -> (Names, Vec<u32>) {
        let first_kept = |(&span, id): (&Span, u32)| {
            if !change.old.contains(span.start) {
                return Some((change.moved_span(span), id + 1));
            }
            let all = self.names.occurrences(id).iter().map(|&index| index as usize);
            let kept = all.filter(|index| !replaced.contains(index));
            Some((change.moved_span(kept.map(|index| self.tokens[index].span).min()?), id + 1))
        };
        let old = self.names.spellings();
        let mut firsts: Vec<_> = old.iter().zip(0..).filter_map(first_kept).collect();
        let new = fresh.iter().filter(|token| token.has_kind(TokenKind::Identifier));
        firsts.extend(new.map(|token| (token.span, 0)));
        firsts.sort();
        let (mut names, mut ids) = (Names::with_capacity(old.len()), vec![0; old.len() + 1]);
        for (span, old_id) in firsts {
            ids[old_id as usize] = names.intern(text, span);
        }
        ids[0] = 0;
        (names, ids)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn contents(file: &SourceFile) -> String {
        let tokens: Vec<_> = file.tokens.iter().map(|t| (t.kind(), t.span, t.payload())).collect();
        let names: Vec<_> =
            file.names().map(|name| (name, file.occurrence_indices(name))).collect();
        let directives: Vec<_> =
            file.directives().map(|d| (d.span(), d.operands().range())).collect();
        let branches: Vec<_> = (0..file.text().len() as u32)
            .map(|offset| file.branch_at(offset).map(|branch| branch.span()))
            .collect();
        let items: Vec<_> = file.items().map(|item| (item, item.tokens().range())).collect();
        let ends = (file.code_end, file.set_aside_start, file.has_unclosed_brace);
        format!("{:?}", (tokens, names, directives, branches, items, ends, file.comments()))
    }

    const PIECES: &str = r#"(R"|[a-c1é  \n\n\\"'/*#<=.(){}%;]|\n#if a\n|\n#if 0\n|\n#else\n|\n#endif\n|\n#define b c\n| a | b |f\(\) \{)"#;

    fn pieces(most: usize) -> impl Strategy<Value = String> {
        prop::collection::vec(PIECES, 0..most).prop_map(|pieces| pieces.concat())
    }

    #[test]
    fn a_keystroke_lexes_a_few_tokens() {
        let text =
            |value: &str| format!("#if A\nint a = b + c + d + {value} + e + f + g;\n#endif\n");
        let window = SourceFile::new(text("1").into()).window(&text("(12")).unwrap();
        assert_eq!((window.replaced.len(), window.tokens.len()), (6, 7));
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 2000,
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..Default::default()
        })]

        #[test]
        fn an_edited_file_equals_one_lexed_whole(
            (head, old, new, tail) in (pieces(24), pieces(3), pieces(3), pieces(24))
        ) {
            let text: Arc<str> = format!("{head}{new}{tail}").into();
            let edited = SourceFile::new(format!("{head}{old}{tail}").into()).edited(text.clone());
            prop_assert_eq!(contents(&edited), contents(&SourceFile::new(text)));
        }
    }
}
