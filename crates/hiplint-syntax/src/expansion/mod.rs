//! Macro expansion, as the preprocessor does it, with a way back from each token to the source.
//!
//! Which macros exist depends on includes and builds, so the caller looks names up.

mod rescan;
mod substitute;

use std::borrow::Cow;
use std::fmt;

use rescan::{Expander, Input};

use crate::{Item, Limit, Token, TokenKind, Tokens};

/// Gives the `#define` of a name, or none to leave the name as it is.
pub type MacroLookup<'f, 'a> = dyn FnMut(&ExpandedToken<'a>) -> Option<Item<'a>> + 'f;

/// What a run of tokens becomes.
#[derive(Debug, Clone)]
pub struct Expansion<'a> {
    /// The tokens that were replaced.
    pub source: Tokens<'a>,
    pub tokens: Vec<ExpandedToken<'a>>,
}

#[derive(Clone)]
pub struct ExpandedToken<'a> {
    kind: TokenKind,
    text: Cow<'a, str>,
    origin: Origin<'a>,
    used_at: Option<Token<'a>>,
    follows_space: bool,
}

/// Where the text of an expanded token was written.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Origin<'a> {
    /// In the tokens that were given to expand: outside macros, or in an argument.
    Source(Token<'a>),
    /// In the replacement of a macro.
    Replacement(Token<'a>),
    /// In several places. `operator` is the last `##` that joined them.
    Pasted { operator: Token<'a>, pieces: Vec<Token<'a>> },
    /// This `#` made a string of an argument.
    Stringified(Token<'a>),
}

impl<'a> Tokens<'a> {
    /// Expands every macro in the run.
    pub fn expand(self, lookup: &mut MacroLookup<'_, 'a>) -> Result<Expansion<'a>, Limit> {
        let tokens = Expander::new(lookup).rescan(&mut Input::of(self))?;
        Ok(Expansion { source: self, tokens: tokens.into_iter().map(|it| it.token).collect() })
    }
}

impl<'a> Token<'a> {
    /// Expands the invocation that starts at this name, with as many of the parentheses after it
    /// as the macros take. A name that is no macro expands to itself.
    pub fn expand(self, lookup: &mut MacroLookup<'_, 'a>) -> Result<Expansion<'a>, Limit> {
        self.expand_from(Input::starting_at(self, false), lookup)
    }

    /// As [`Self::expand`], but of braces in the arguments that hold statements, only the braces
    /// themselves are taken.
    pub fn expand_around_blocks(
        self,
        lookup: &mut MacroLookup<'_, 'a>,
    ) -> Result<Expansion<'a>, Limit> {
        self.expand_from(Input::starting_at(self, true), lookup)
    }

    fn expand_from(
        self,
        mut input: Input<'a>,
        lookup: &mut MacroLookup<'_, 'a>,
    ) -> Result<Expansion<'a>, Limit> {
        let tokens = Expander::new(lookup).rescan(&mut input)?;
        let source = self.through(input.last_read().unwrap_or(self));
        Ok(Expansion { source, tokens: tokens.into_iter().map(|it| it.token).collect() })
    }
}

impl<'a> Expansion<'a> {
    /// The tokens that are in no bracket, with the outermost brackets themselves.
    pub fn top_level(&self) -> impl Iterator<Item = &ExpandedToken<'a>> {
        let mut depth = 0_usize;
        self.tokens.iter().filter(move |token| {
            depth = depth.saturating_sub(usize::from(token.kind == TokenKind::Close));
            let is_outside = depth == 0;
            depth += usize::from(token.kind == TokenKind::Open);
            is_outside
        })
    }
}

/// The tokens, with one space between each two.
impl fmt::Display for Expansion<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let words: Vec<&str> = self.tokens.iter().map(ExpandedToken::text).collect();
        f.write_str(&words.join(" "))
    }
}

impl<'a> ExpandedToken<'a> {
    fn copy_of(token: Token<'a>, origin: fn(Token<'a>) -> Origin<'a>) -> Self {
        Self {
            kind: token.kind(),
            text: token.text().into(),
            origin: origin(token),
            used_at: None,
            follows_space: follows_space(token),
        }
    }

    pub fn kind(&self) -> TokenKind {
        self.kind
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn is(&self, text: &str) -> bool {
        self.text == text
    }

    pub fn is_identifier(&self) -> bool {
        self.kind == TokenKind::Identifier
    }

    pub fn origin(&self) -> &Origin<'a> {
        &self.origin
    }

    /// The token that spells it, unless `#` or `##` made it.
    pub fn written(&self) -> Option<Token<'a>> {
        match self.origin {
            Origin::Source(token) | Origin::Replacement(token) => Some(token),
            Origin::Pasted { .. } | Origin::Stringified(_) => None,
        }
    }

    pub fn is_pasted(&self) -> bool {
        matches!(self.origin, Origin::Pasted { .. })
    }

    /// The tokens that it is made of, in order: one, unless it is pasted.
    pub fn pieces(&self) -> &[Token<'a>] {
        match &self.origin {
            Origin::Pasted { pieces, .. } => pieces,
            Origin::Source(token) | Origin::Replacement(token) | Origin::Stringified(token) => {
                std::slice::from_ref(token)
            }
        }
    }

    /// The name of the innermost invocation in the source that it came out of.
    pub fn used_at(&self) -> Option<Token<'a>> {
        self.used_at
    }
}

impl fmt::Debug for ExpandedToken<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.text.fmt(f)
    }
}

fn follows_space(token: Token<'_>) -> bool {
    token.previous().is_some_and(|before| before.span().end != token.span().start)
}
