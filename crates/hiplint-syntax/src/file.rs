//! A file's tokens, directives and outline.

use std::ops::Range;
use std::sync::Arc;

use crate::directive::{DirectiveData, Directives};
use crate::item::ItemData;
use crate::lexer::{Lexeme, Lexer};
use crate::names::Names;
use crate::token::RawToken;
use crate::{Item, Limit, Span, Token, TokenKind, Tokens, outline, searches};

pub struct SourceFile {
    pub(crate) path: Arc<str>,
    pub(crate) text: Arc<str>,
    /// Streams with a boundary on each side: the code, then each directive, then each branch
    /// that was set aside to keep the code's brackets balanced.
    pub(crate) tokens: Vec<RawToken>,
    pub(crate) code_end: u32,
    pub(crate) set_aside_start: u32,
    pub(crate) comments: Vec<Span>,
    pub(crate) names: Names,
    pub(crate) directives: Directives,
    /// The items of the code and then the macros, so in the order of their tokens.
    pub(crate) items: Vec<ItemData>,
    pub(crate) has_unclosed_brace: bool,
    /// The first bracket that nests past the limit.
    pub(crate) too_deep: Option<Span>,
}

impl SourceFile {
    /// A file without a path.
    pub fn new(text: Arc<str>) -> Self {
        Self::named(Arc::default(), text)
    }

    /// The text must be shorter than 512 MB.
    pub fn named(path: Arc<str>, text: Arc<str>) -> Self {
        let mut file = Self {
            path,
            tokens: Vec::with_capacity(text.len() / 5 + 2),
            code_end: 0,
            set_aside_start: 0,
            comments: Vec::new(),
            names: Names::with_capacity((text.len() / 64).min(2048)),
            directives: Directives::default(),
            items: Vec::new(),
            has_unclosed_brace: false,
            too_deep: None,
            text,
        };
        file.lex();
        file.names.index_occurrences(&file.tokens);
        file.outlined()
    }

    /// Adds the pairs of brackets and the items.
    pub(crate) fn outlined(mut self) -> Self {
        self.pair_brackets();
        self.items = outline::items(&self);
        self
    }

    fn lex(&mut self) {
        let text = &*self.text;
        let mut in_directives = Vec::new();
        let mut open_directive: Option<(u32, usize)> = None;
        self.tokens.push(RawToken::boundary(0));
        for (lexeme, span) in Lexer::new(text) {
            match lexeme {
                Lexeme::Token(kind) => {
                    let is_name = kind == TokenKind::Identifier;
                    let name = if is_name { self.names.intern(text, span) } else { 0 };
                    let is_code = open_directive.is_none();
                    let stream = if is_code { &mut self.tokens } else { &mut in_directives };
                    stream.push(RawToken::new(kind, span, name));
                }
                Lexeme::Comment => self.comments.push(span),
                Lexeme::DirectiveStart => open_directive = Some((span.start, in_directives.len())),
                Lexeme::DirectiveEnd => {
                    let Some((start, first)) = open_directive.take() else { continue };
                    self.directives.all.push(DirectiveData {
                        span: Span::new(start, span.end),
                        tokens: first as u32..in_directives.len() as u32,
                        next_code_token: self.tokens.len() as u32,
                    });
                    in_directives.push(RawToken::boundary(span.end));
                }
            }
        }
        let set_aside = self.directives.find_branches(text, &self.tokens, &in_directives);
        let aside_tokens = take_out(&mut self.tokens, &set_aside);
        self.code_end = self.tokens.len() as u32;
        self.tokens.push(RawToken::boundary(0));
        self.set_aside_start = (self.tokens.len() + in_directives.len()) as u32;
        self.directives.move_tokens_by(self.tokens.len() as u32);
        self.tokens.reserve_exact(in_directives.len() + aside_tokens.len());
        self.tokens.extend(in_directives.into_iter().chain(aside_tokens));
        self.tokens.shrink_to_fit();
    }

    /// A brace outranks the other brackets, so a stray `(` spoils only its own block.
    fn pair_brackets(&mut self) {
        let bytes = self.text.as_bytes();
        let mut open: Vec<(u32, u8)> = Vec::new();
        for index in 0..self.tokens.len() {
            let token = self.tokens[index];
            match token.kind() {
                TokenKind::Open => {
                    open.push((index as u32, bytes[token.span.start as usize]));
                    if open.len() > Limit::DEPTH {
                        self.too_deep.get_or_insert(token.span);
                    }
                }
                TokenKind::Close => {
                    let opener = match bytes[token.span.start as usize] {
                        b')' => b'(',
                        b']' => b'[',
                        _ => b'{',
                    };
                    while opener == b'{' && open.pop_if(|(_, byte)| *byte != b'{').is_some() {}
                    if let Some((partner, _)) = open.pop_if(|(_, byte)| *byte == opener) {
                        let opening = &mut self.tokens[partner as usize];
                        *opening = RawToken::new(TokenKind::Open, opening.span, index as u32);
                        self.tokens[index] = RawToken::new(TokenKind::Close, token.span, partner);
                    }
                }
                TokenKind::Boundary => {
                    self.has_unclosed_brace |=
                        index as u32 == self.code_end && open.iter().any(|&(_, byte)| byte == b'{');
                    open.clear();
                }
                _ => {}
            }
        }
    }

    pub fn path(&self) -> &Arc<str> {
        &self.path
    }

    #[inline]
    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn comments(&self) -> &[Span] {
        &self.comments
    }

    #[inline]
    pub(crate) fn token(&self, index: u32) -> Option<Token<'_>> {
        let raw = self.tokens.get(index as usize)?;
        (raw.kind() != TokenKind::Boundary).then_some(Token { file: self, index })
    }

    #[inline]
    pub(crate) fn run(&self, range: Range<u32>) -> Tokens<'_> {
        Tokens { file: self, start: range.start, end: range.end.max(range.start) }
    }

    /// The tokens outside directives.
    pub fn code(&self) -> Tokens<'_> {
        self.run(1..self.code_end)
    }

    /// Every token: the code, then the directives, then the branches that were set aside.
    pub fn all_tokens(&self) -> impl Iterator<Item = Token<'_>> {
        (1..self.tokens.len() as u32).filter_map(|index| self.token(index))
    }

    /// As [`Self::all_tokens`] with a filter, but several times faster.
    pub fn tokens_of_kind(&self, kind: TokenKind) -> impl Iterator<Item = Token<'_>> {
        let found = self.tokens.iter().zip(0..).filter(move |(token, _)| token.has_kind(kind));
        found.map(|(_, index)| Token { file: self, index })
    }

    /// The token that covers `offset`.
    pub fn token_at(&self, offset: u32) -> Option<Token<'_>> {
        let ends = [self.code_end, self.set_aside_start, self.tokens.len() as u32];
        [0, self.code_end, self.set_aside_start].into_iter().zip(ends).find_map(|(start, end)| {
            let sorted = &self.tokens[start as usize..end as usize];
            let index = start + sorted.partition_point(|token| token.span.end <= offset) as u32;
            self.token(index).filter(|token| token.span().contains(offset))
        })
    }

    /// The code that ends after `offset`.
    pub fn code_from(&self, offset: u32) -> Tokens<'_> {
        let code = &self.tokens[1..self.code_end as usize];
        self.code().starting_at(1 + code.partition_point(|token| token.span.end <= offset) as u32)
    }

    /// Each distinct identifier, once. Asking about these is far cheaper than about each token.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.names.spellings().iter().map(|&span| &self.text()[span])
    }

    pub fn mentions(&self, name: &str) -> bool {
        searches::note(name);
        self.names.find(&self.text, name).is_some()
    }

    pub(crate) fn occurrence_indices(&self, name: &str) -> &[u32] {
        self.names.find(&self.text, name).map_or(&[], |id| self.names.occurrences(id))
    }

    /// Each token that spells `name`, in the order of [`Self::all_tokens`].
    pub fn occurrences<'a>(&'a self, name: &str) -> impl Iterator<Item = Token<'a>> + use<'a> {
        searches::note(name);
        self.occurrence_indices(name).iter().map(|&index| Token { file: self, index })
    }

    /// What has been skipped so far, and why.
    pub fn skipped(&self) -> Vec<(Span, Limit)> {
        let nesting = self.too_deep.map(|span| (span, Limit::Nesting));
        nesting.into_iter().chain(self.items().flat_map(Item::skipped)).collect()
    }
}

/// Removes the sorted, disjoint `ranges`, and returns them as streams.
fn take_out(tokens: &mut Vec<RawToken>, ranges: &[Range<u32>]) -> Vec<RawToken> {
    let mut streams: Vec<RawToken> = Vec::new();
    let Some(first) = ranges.first() else { return streams };
    let mut kept = first.start as usize;
    for (at, range) in ranges.iter().enumerate() {
        streams.extend_from_slice(&tokens[range.start as usize..range.end as usize]);
        streams.push(RawToken::boundary(streams.last().map_or(0, |last| last.span.end)));
        let next_start = ranges.get(at + 1).map_or(tokens.len(), |next| next.start as usize);
        tokens.copy_within(range.end as usize..next_start, kept);
        kept += next_start - range.end as usize;
    }
    tokens.truncate(kept);
    streams
}
