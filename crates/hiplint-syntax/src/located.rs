//! What all handles have in common: a place in a file.

use crate::{Call, Clause, Directive, Item, Node, SourceFile, Span, Statement, Token, Tokens};

pub trait Located<'a>: Copy {
    fn place(self) -> (&'a SourceFile, Span);

    fn source(self) -> &'a SourceFile {
        self.place().0
    }
}

impl<'a> Located<'a> for (&'a SourceFile, Span) {
    fn place(self) -> Self {
        self
    }
}

impl<'a> Located<'a> for Token<'a> {
    fn place(self) -> (&'a SourceFile, Span) {
        (self.file, self.span())
    }
}

impl<'a> Located<'a> for Tokens<'a> {
    fn place(self) -> (&'a SourceFile, Span) {
        (self.file, self.span())
    }
}

impl<'a> Located<'a> for Directive<'a> {
    fn place(self) -> (&'a SourceFile, Span) {
        (self.file, self.span())
    }
}

impl<'a> Located<'a> for Call<'a> {
    fn place(self) -> (&'a SourceFile, Span) {
        self.node().place()
    }
}

macro_rules! located_by_tokens {
    ($($handle:ident),*) => {$(
        impl<'a> Located<'a> for $handle<'a> {
            fn place(self) -> (&'a SourceFile, Span) {
                self.tokens().place()
            }
        }
    )*};
}

located_by_tokens!(Clause, Item, Node, Statement);
