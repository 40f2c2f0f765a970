//! The inside of an item: its statements, its variables, and the clauses that hold expressions.
//!
//! Statements and declarations are found from tokens. Only clauses go to tree-sitter, one at a
//! time and on demand, so a syntax error costs one clause and unread code costs nothing.

mod split;
mod variable;

use std::ops::Range;
use std::sync::{Arc, OnceLock};

pub use variable::{Variable, VariableKind, Write};

use crate::tree::{self, Tree};
use crate::{Item, Limit, Node, Span, Token, Tokens};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum StatementKind {
    /// An expression or a declaration.
    Simple,
    Return,
    Block,
    /// Its child is the statement that it governs, followed by the `Else` if it has one.
    If,
    Else,
    For,
    While,
    Do,
    Switch,
    /// A `case X:` label alone. What it labels is its next sibling.
    Case,
    /// A lambda from its `[` to its `}`. Its parent is the statement that it is part of.
    Lambda,
    /// An `asm` statement. Its clauses are the operands.
    Asm,
}

/// What a clause is to its statement or item.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// An expression statement, an operand of `asm`, or a member initializer.
    Plain,
    /// The test of an `if`, a loop or a `switch`.
    Condition,
    /// The third part of a `for`.
    Step,
    /// What is returned, or the whole replacement of a macro that is one expression.
    Result,
    CaseLabel,
    /// A variable's initializer or constructor arguments, or a parameter's default.
    Initializer,
    ArrayBound,
    /// A declared or aliased type that has template arguments.
    Type,
    /// `__launch_bounds__(...)` and the like, read as a call.
    Attribute,
}

#[derive(Default)]
pub(crate) struct Body {
    /// Each list is in the order of its members' first tokens.
    statements: Vec<StatementData>,
    clauses: Vec<ClauseData>,
    variables: Vec<variable::VariableData>,
    /// Pairs of a name and a variable that has it, sorted.
    variables_by_name: Vec<(u32, u32)>,
    too_deep: Option<Span>,
}

struct StatementData {
    kind: StatementKind,
    tokens: Range<u32>,
    parent: Option<u32>,
}

struct ClauseData {
    role: Role,
    tokens: Range<u32>,
    statement: Option<u32>,
    /// The clause that holds the lambda or block which this one is in.
    outer: Option<u32>,
    /// The variable that it initializes, sizes or gives a type.
    variable: Option<u32>,
    tree: OnceLock<Result<Arc<Tree>, Limit>>,
}

impl<'a> Item<'a> {
    /// Whether it is past [`Limit::ItemSize`], and so has no statements.
    pub fn is_too_long(self) -> bool {
        self.tokens().span().len() > Limit::ITEM_BYTES
    }

    fn body(self) -> &'a Body {
        let read = || if self.is_too_long() { Body::default() } else { split::body(self) };
        self.data().body.get_or_init(|| Box::new(read()))
    }

    /// Every statement, each before those inside it.
    pub fn statements(self) -> impl Iterator<Item = Statement<'a>> {
        (0..self.body().statements.len() as u32).map(move |index| Statement { item: self, index })
    }

    pub fn clauses(self) -> impl Iterator<Item = Clause<'a>> {
        (0..self.body().clauses.len() as u32).map(move |index| Clause { item: self, index })
    }

    /// The expression that a constant, an enumerator or a macro stands for.
    pub fn value_node(self) -> Option<Node<'a>> {
        let value = self.value()?;
        self.clauses().find(|clause| clause.data().tokens == value.range())?.root()
    }

    pub(crate) fn skipped(self) -> Vec<(Span, Limit)> {
        let first_token = |tokens: Tokens<'_>| tokens.first().map_or(tokens.span(), Token::span);
        if self.is_too_long() {
            let place = self.name().map_or(first_token(self.tokens()), Token::span);
            return vec![(place, Limit::ItemSize)];
        }
        let Some(body) = self.data().body.get() else { return Vec::new() };
        let refused = self.clauses().filter_map(|clause| {
            Some((first_token(clause.tokens()), *clause.data().tree.get()?.as_ref().err()?))
        });
        body.too_deep.map(|span| (span, Limit::Nesting)).into_iter().chain(refused).collect()
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Statement<'a> {
    item: Item<'a>,
    index: u32,
}

impl<'a> Statement<'a> {
    fn data(self) -> &'a StatementData {
        &self.item.body().statements[self.index as usize]
    }

    pub fn kind(self) -> StatementKind {
        self.data().kind
    }

    /// All of it, with the statements inside it and the closing `;`.
    pub fn tokens(self) -> Tokens<'a> {
        self.item.file.run(self.data().tokens.clone())
    }

    pub fn parent(self) -> Option<Self> {
        Some(Self { index: self.data().parent?, ..self })
    }

    /// This statement and those around it, innermost first.
    pub fn ancestors(self) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(self), |statement| statement.parent())
    }

    /// The `switch` that this `case` belongs to.
    pub fn switch(self) -> Option<Self> {
        self.ancestors().take(Limit::DEPTH).find(|around| around.kind() == StatementKind::Switch)
    }

    /// The statements inside it, at any depth.
    pub fn descendants(self) -> impl Iterator<Item = Self> {
        let later = self.index + 1..self.item.body().statements.len() as u32;
        let end = self.data().tokens.end;
        later
            .map(move |index| Self { index, ..self })
            .take_while(move |s| s.data().tokens.start < end)
    }

    pub fn children(self) -> impl Iterator<Item = Self> {
        self.descendants().filter(move |statement| statement.data().parent == Some(self.index))
    }

    /// Its own clauses, without those of the statements inside it.
    pub fn clauses(self) -> impl Iterator<Item = Clause<'a>> {
        let (all, tokens) = (&self.item.body().clauses, &self.data().tokens);
        let from = all.partition_point(|clause| clause.tokens.start < tokens.start);
        let to = all.partition_point(|clause| clause.tokens.start < tokens.end);
        let within = (from as u32..to as u32).map(move |index| Clause { item: self.item, index });
        within.filter(move |clause| clause.data().statement == Some(self.index))
    }

    pub fn clause(self, role: Role) -> Option<Clause<'a>> {
        self.clauses().find(|clause| clause.role() == role)
    }
}

/// A run of tokens that is one expression, or several with commas between them.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Clause<'a> {
    item: Item<'a>,
    index: u32,
}

impl<'a> Clause<'a> {
    fn data(self) -> &'a ClauseData {
        &self.item.body().clauses[self.index as usize]
    }

    pub fn item(self) -> Item<'a> {
        self.item
    }

    pub fn role(self) -> Role {
        self.data().role
    }

    pub fn tokens(self) -> Tokens<'a> {
        self.item.file.run(self.data().tokens.clone())
    }

    /// There is none for a clause in an item's head, or in an item that is no function or macro.
    pub fn statement(self) -> Option<Statement<'a>> {
        Some(Statement { item: self.item, index: self.data().statement? })
    }

    /// The variable that the clause initializes, sizes or gives a type.
    pub fn variable(self) -> Option<Variable<'a>> {
        Some(Variable { item: self.item, index: self.data().variable? })
    }

    pub(crate) fn tree(self) -> Option<&'a Tree> {
        self.data().tree.get_or_init(|| tree::parse(self.tokens())).as_deref().ok()
    }
}

impl<'a> Token<'a> {
    /// Whether it is a brace around statements, and not around a list.
    pub fn opens_block(self) -> bool {
        self.is("{") && holds_statements(self)
    }

    /// The innermost statement around the token.
    pub fn statement(self) -> Option<Statement<'a>> {
        let item = self.item()?;
        let started = item.body().statements.partition_point(|s| s.tokens.start <= self.index);
        let latest = Statement { item, index: started.checked_sub(1)? as u32 };
        latest.ancestors().find(|statement| statement.tokens().contains(self))
    }

    /// The innermost clause around the token.
    pub fn clause(self) -> Option<Clause<'a>> {
        let item = self.item()?;
        let started = item.body().clauses.partition_point(|c| c.tokens.start <= self.index);
        let latest = Clause { item, index: started.checked_sub(1)? as u32 };
        let outer = |clause: &Clause<'a>| Some(Clause { item, index: clause.data().outer? });
        std::iter::successors(Some(latest), outer).find(|clause| clause.tokens().contains(self))
    }
}

/// Whether this bracket holds statements: a lambda's body, or a macro's argument list with a `;`.
pub(crate) fn holds_statements(open: Token<'_>) -> bool {
    let is_statement_word = |token: Token<'_>| match token.text() {
        ";" => true,
        "if" | "for" | "while" | "switch" => open.is("{"),
        _ => false,
    };
    open.inside().is_some_and(|inside| inside.top_level().any(is_statement_word))
}
