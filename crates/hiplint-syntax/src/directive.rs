//! Preprocessor directives, and the branches that conditional ones make.

use std::ops::Range;

use crate::token::RawToken;
use crate::{SourceFile, Span, TextChange, Token, TokenKind, Tokens};

pub(crate) struct DirectiveData {
    pub(crate) span: Span,
    pub(crate) tokens: Range<u32>,
    /// Valid only until branches are set aside.
    pub(crate) next_code_token: u32,
}

#[derive(Clone)]
struct BranchData {
    directive: u32,
    /// The `#elif`, `#else` or `#endif` that ends it.
    closer: Option<u32>,
    parent: Option<u32>,
    previous: Option<u32>,
    next: Option<u32>,
}

#[derive(Default)]
pub(crate) struct Directives {
    pub(crate) all: Vec<DirectiveData>,
    branches: Vec<BranchData>,
    /// From each offset on, the innermost branch.
    regions: Vec<(u32, Option<u32>)>,
}

/// A conditional whose `#endif` has not come yet.
struct OpenConditional {
    branch: u32,
    first_token: u32,
    depth_at_start: i64,
    is_disabled: bool,
    kept_unbalanced_branch: bool,
}

impl Directives {
    /// Returns the ranges of `code` to set aside: `#if 0` blocks, and each branch that opens or
    /// closes the same brackets as an earlier branch of its conditional.
    pub(crate) fn find_branches(
        &mut self,
        text: &str,
        code: &[RawToken],
        directive_tokens: &[RawToken],
    ) -> Vec<Range<u32>> {
        let mut set_aside: Vec<Range<u32>> = Vec::new();
        let mut open: Vec<OpenConditional> = Vec::new();
        let (mut depth, mut counted) = (0, 0);
        for (index, directive) in self.all.iter().enumerate() {
            let words = &directive_tokens[directive.tokens.start as usize..];
            let (closes, opens) = match &text[words[0].span] {
                "if" | "ifdef" | "ifndef" => (false, true),
                "elif" | "elifdef" | "elifndef" | "else" => (true, true),
                "endif" => (true, false),
                _ => continue,
            };
            let here = directive.next_code_token;
            if !open.is_empty() {
                depth += bracket_balance(&code[counted as usize..here as usize]);
            }
            counted = here;

            let mut ended = if closes { open.pop() } else { None };
            if let Some(ended) = &mut ended {
                self.branches[ended.branch as usize].closer = Some(index as u32);
                let is_unbalanced = depth != ended.depth_at_start;
                if ended.is_disabled || (is_unbalanced && ended.kept_unbalanced_branch) {
                    while set_aside.pop_if(|inner| inner.start >= ended.first_token).is_some() {}
                    set_aside.push(ended.first_token..here);
                    depth = ended.depth_at_start;
                } else {
                    ended.kept_unbalanced_branch |= is_unbalanced;
                }
            }
            let parent = open.last().map(|outer| outer.branch);
            self.regions.push((directive.span.start, parent));
            if opens && closes == ended.is_some() {
                let branch = self.branches.len() as u32;
                let previous = ended.as_ref().map(|ended| ended.branch);
                if let Some(previous) = previous {
                    self.branches[previous as usize].next = Some(branch);
                }
                let data = BranchData {
                    directive: index as u32,
                    closer: None,
                    parent,
                    previous,
                    next: None,
                };
                self.branches.push(data);
                self.regions.push((directive.span.end, Some(branch)));
                open.push(OpenConditional {
                    branch,
                    first_token: here,
                    depth_at_start: depth,
                    is_disabled: directive.tokens.len() == 2 && &text[words[1].span] == "0",
                    kept_unbalanced_branch: ended.is_some_and(|e| e.kept_unbalanced_branch),
                });
            }
        }
        set_aside
    }

    /// The same directives after a change to the code, which moves their tokens too.
    pub(crate) fn moved(&self, change: TextChange, token: impl Fn(u32) -> u32) -> Self {
        let directive = |old: &DirectiveData| DirectiveData {
            span: change.moved_span(old.span),
            tokens: token(old.tokens.start)..token(old.tokens.end),
            ..*old
        };
        Self {
            all: self.all.iter().map(directive).collect(),
            branches: self.branches.clone(),
            regions: self.regions.iter().map(|&(at, branch)| (change.moved(at), branch)).collect(),
        }
    }

    pub(crate) fn move_tokens_by(&mut self, offset: u32) {
        for directive in &mut self.all {
            directive.tokens = directive.tokens.start + offset..directive.tokens.end + offset;
        }
    }
}

pub(crate) fn bracket_balance(tokens: &[RawToken]) -> i64 {
    let step = |token: &RawToken| match token.kind() {
        TokenKind::Open => 1,
        TokenKind::Close => -1,
        _ => 0,
    };
    tokens.iter().map(step).sum()
}

/// One preprocessor line, with its continuations.
#[derive(Clone, Copy)]
pub struct Directive<'a> {
    pub(crate) file: &'a SourceFile,
    data: &'a DirectiveData,
}

impl<'a> Directive<'a> {
    /// From the `#` to the end of the last line, without its terminator.
    pub fn span(self) -> Span {
        self.data.span
    }

    /// `include`, `ifdef` and so on.
    pub fn keyword(self) -> &'a str {
        self.file.run(self.data.tokens.clone()).first().map_or("", Token::text)
    }

    /// What follows the keyword.
    pub fn operands(self) -> Tokens<'a> {
        self.file.run(self.data.tokens.clone()).starting_at(self.data.tokens.start + 1)
    }
}

/// The lines from an `#if`, `#elif` or `#else` to the next directive of the same conditional.
#[derive(Clone, Copy)]
pub struct Branch<'a> {
    file: &'a SourceFile,
    index: u32,
}

impl<'a> Branch<'a> {
    fn data(self) -> &'a BranchData {
        &self.file.directives.branches[self.index as usize]
    }

    fn sibling(self, index: Option<u32>) -> Option<Self> {
        Some(Self { index: index?, ..self })
    }

    /// Its place in [`SourceFile::branches`], which is after its parent and earlier siblings.
    pub fn index(self) -> usize {
        self.index as usize
    }

    pub fn directive(self) -> Directive<'a> {
        self.file.directive(self.data().directive)
    }

    /// The directive that ends the branch, unless the file ends first.
    pub fn closer(self) -> Option<Directive<'a>> {
        Some(self.file.directive(self.data().closer?))
    }

    /// What lies between its directive and its closer.
    pub fn span(self) -> Span {
        let end = self.closer().map_or(self.file.text().len() as u32, |next| next.span().start);
        Span::new(self.directive().span().end, end)
    }

    pub fn parent(self) -> Option<Self> {
        self.sibling(self.data().parent)
    }

    /// The branch before it in the same conditional.
    pub fn previous(self) -> Option<Self> {
        self.sibling(self.data().previous)
    }

    pub fn next(self) -> Option<Self> {
        self.sibling(self.data().next)
    }

    /// Every branch of its conditional, from the `#if` on.
    pub fn conditional(self) -> impl Iterator<Item = Self> {
        let first = std::iter::successors(Some(self), |branch| branch.previous()).last();
        std::iter::successors(first, |branch| branch.next())
    }

    /// The name, if the branch starts `#ifndef NAME`, `#define NAME`: an include guard, or a
    /// default for a macro that the build may set.
    pub fn guarded_definition(self) -> Option<Token<'a>> {
        let mut tested = self.directive().operands().iter().filter(|t| !t.is("(") && !t.is(")"));
        let is_negative = match self.directive().keyword() {
            "ifndef" => true,
            "if" => tested.next()?.is("!") && tested.next()?.is("defined"),
            _ => false,
        };
        let name = tested.next().filter(|_| is_negative && tested.next().is_none())?;
        let next = self.file.directive(self.data().closer.map(|_| self.data().directive + 1)?);
        next.operands().first().filter(|t| next.keyword() == "define" && t.is(name.text()))
    }
}

impl SourceFile {
    fn directive(&self, index: u32) -> Directive<'_> {
        Directive { file: self, data: &self.directives.all[index as usize] }
    }

    pub fn directives(&self) -> impl DoubleEndedIterator<Item = Directive<'_>> {
        self.directives.all.iter().map(|data| Directive { file: self, data })
    }

    /// Where `name` stands in the directives before `offset`, in order.
    pub fn occurrences_in_directives<'a>(
        &'a self,
        name: &str,
        offset: u32,
    ) -> impl DoubleEndedIterator<Item = Token<'a>> + use<'a> {
        let all = &self.directives.all;
        let before = &all[..all.partition_point(|directive| directive.span.end <= offset)];
        let end = before.last().map_or(0, |last| last.tokens.end);
        self.run(self.code_end..end).occurrences(name)
    }

    pub fn directive_at(&self, offset: u32) -> Option<Directive<'_>> {
        let all = &self.directives.all;
        let data = all.get(all.partition_point(|directive| directive.span.end <= offset))?;
        data.span.contains(offset).then_some(Directive { file: self, data })
    }

    pub fn branches(&self) -> impl ExactSizeIterator<Item = Branch<'_>> {
        (0..self.directives.branches.len() as u32).map(|index| Branch { file: self, index })
    }

    /// The innermost branch around `offset`. A branch's own directive belongs to its parent.
    pub fn branch_at(&self, offset: u32) -> Option<Branch<'_>> {
        let regions = &self.directives.regions;
        let region = regions.partition_point(|&(start, _)| start <= offset).checked_sub(1)?;
        Some(Branch { file: self, index: regions[region].1? })
    }
}

impl<'a> Token<'a> {
    /// Whether the compiler proper may get to see the token as it stands: it is outside directives
    /// or in a macro's body, and is not pasted to another.
    pub fn is_code(self) -> bool {
        let is_pasted = self.follows("##") || self.precedes("##");
        !is_pasted && self.directive().is_none_or(|directive| directive.keyword() == "define")
    }

    /// The directive that the token is part of.
    pub fn directive(self) -> Option<Directive<'a>> {
        let is_code = self.index < self.file.code_end;
        if is_code { None } else { self.file.directive_at(self.span().start) }
    }
}
