//! Kernel launches written with `<<<` and `>>>`.

use crate::{SourceFile, Token, TokenKind, Tokens, limits};

#[derive(Debug, Clone, Copy)]
pub struct Launch<'a> {
    /// `<<<`, or two tokens where a formatter has put a space in it.
    pub opener: Tokens<'a>,
    pub configuration: Tokens<'a>,
    pub closer: Tokens<'a>,
}

impl<'a> Launch<'a> {
    /// The launch whose opening brackets start at `token`.
    pub fn opened_by(token: Token<'a>) -> Option<Self> {
        let opener = angles(token, '<').filter(|_| !token.follows("operator"))?;
        let mut token = opener.last()?.next()?;
        for _ in 0..limits::ANGLE_TOKENS {
            if let Some(closer) = angles(token, '>')
                && closer.last()?.next().is_none_or(|next| !next.text().starts_with('>'))
            {
                let configuration = token.file.run(opener.end..closer.start);
                return Some(Self { opener, configuration, closer });
            }
            token = match token.kind() {
                TokenKind::Open => token.partner()?.next()?,
                TokenKind::Close => return None,
                _ => token.next().filter(|_| !token.is(";"))?,
            };
        }
        None
    }

    /// The kernel's name, without its namespace and template arguments.
    pub fn kernel(self) -> Option<Token<'a>> {
        let last = self.opener.first()?.previous()?;
        if last.is_identifier() {
            return Some(last);
        }
        if let Some(open) = last.partner() {
            return open.inside()?.outside_templates().filter(|t| t.is_identifier()).last();
        }
        let before = std::iter::successors(last.previous(), |token| token.previous());
        let statement = before.take(limits::ANGLE_TOKENS).take_while(|token| !token.is(";"));
        statement.filter(|token| token.closing_angle() == Some(last)).last()?.previous()
    }

    /// What stands in the parentheses after the brackets.
    pub fn arguments(self) -> Option<Tokens<'a>> {
        self.closer.last()?.parenthesized()
    }
}

/// The tokens from `first` on that spell `angle` three times.
fn angles(first: Token<'_>, angle: char) -> Option<Tokens<'_>> {
    let (mut last, mut count) = (first, 0);
    while last.kind() == TokenKind::Punctuation && last.text().chars().all(|c| c == angle) {
        count += last.text().len();
        if count >= 3 {
            return (count == 3).then(|| first.through(last));
        }
        last = last.next()?;
    }
    None
}

impl SourceFile {
    /// Every launch, those in macro bodies too.
    pub fn launches(&self) -> impl Iterator<Item = Launch<'_>> {
        let bytes = self.text().as_bytes();
        let is_shift = |token: &Token<'_>| bytes[token.span().start as usize..].starts_with(b"<<");
        let may_have_one = memchr::memmem::find(bytes, b"<<").is_some();
        let tokens = may_have_one.then(|| self.all_tokens()).into_iter().flatten();
        tokens.filter(is_shift).filter_map(Launch::opened_by)
    }
}
