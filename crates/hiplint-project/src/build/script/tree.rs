//! The statements and expressions that the build languages have in common.

use std::rc::Rc;

use hiplint_syntax::limits;

pub type Name = Rc<str>;
pub type Block = Vec<Statement>;

#[derive(Debug)]
pub struct Statement {
    pub line: u32,
    pub action: Action,
}

#[derive(Debug)]
pub enum Action {
    Evaluate(Expr),
    Assign(Name, Expr),
    Append(Name, Expr),
    If {
        test: Expr,
        then: Block,
        otherwise: Block,
    },
    For {
        names: Vec<Name>,
        items: Expr,
        body: Block,
    },
    /// If `body` gives up, `handler` runs and the build goes on.
    Try {
        body: Block,
        handler: Block,
    },
    Define(Rc<Function>),
    Return(Expr),
    /// Leaves the body of a loop.
    Continue,
    /// The build gives up.
    Fail,
}

#[derive(Debug)]
pub struct Function {
    pub name: Name,
    /// Each with its default.
    pub parameters: Vec<(Name, Option<Expr>)>,
    pub body: Block,
    /// It runs in its caller's scope.
    pub is_macro: bool,
    /// Its text names a source, an extension or a translator, so it is worth a run uncalled.
    pub is_about_sources: bool,
}

#[derive(Debug, Clone)]
pub enum Expr {
    /// One word, or none if it is empty.
    Text(Rc<str>),
    Bool(bool),
    Unknown,
    Variable(Name),
    /// The variable whose name this gives.
    Lookup(Box<Expr>),
    Concat(Vec<Expr>),
    List(Vec<Expr>),
    Not(Box<Expr>),
    And(Vec<Expr>),
    Or(Vec<Expr>),
    /// The two have a word in common, or are both empty.
    Equals(Box<[Expr; 2]>),
    /// A test, and the values where it holds and where it does not.
    Choose(Box<[Expr; 3]>),
    /// The second expression for each word of the first.
    Each(Vec<Name>, Box<[Expr; 2]>),
    Call(Rc<Call>),
}

#[derive(Debug)]
pub struct Call {
    pub name: Name,
    /// What a method is called on.
    pub receiver: Option<Expr>,
    pub arguments: Vec<Expr>,
    pub keywords: Vec<(Name, Expr)>,
}

impl Call {
    pub fn keyword(&self, name: &str) -> Option<&Expr> {
        self.keywords.iter().find(|(own, _)| &**own == name).map(|(_, value)| value)
    }
}

impl Expr {
    pub fn text(text: &str) -> Self {
        Self::Text(text.into())
    }

    pub fn nothing() -> Self {
        Self::List(Vec::new())
    }

    pub fn call(name: &str, arguments: Vec<Self>) -> Self {
        Self::Call(Rc::new(Call {
            name: name.into(),
            receiver: None,
            arguments,
            keywords: Vec::new(),
        }))
    }

    pub fn negated(self) -> Self {
        Self::Not(Box::new(self))
    }

    pub fn equals(self, other: Self) -> Self {
        Self::Equals(Box::new([self, other]))
    }

    pub fn choose(self, then: Self, otherwise: Self) -> Self {
        Self::Choose(Box::new([self, then, otherwise]))
    }

    /// The variable that `name` names.
    pub fn variable(name: Self) -> Self {
        match name {
            Self::Text(name) => Self::Variable(name),
            name => Self::Lookup(Box::new(name)),
        }
    }

    pub fn as_text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }
}

/// Gathers text and references into words, for the languages in which a space parts them.
#[derive(Default)]
pub struct Template {
    words: Vec<Expr>,
    parts: Vec<Expr>,
    text: String,
}

impl Template {
    pub fn push_char(&mut self, c: char) {
        if c.is_whitespace() { self.end_word() } else { self.text.push(c) }
    }

    pub fn push(&mut self, part: Expr) {
        self.end_text();
        self.parts.push(part);
    }

    fn end_text(&mut self) {
        if !self.text.is_empty() {
            self.parts.push(Expr::text(&self.text));
            self.text.clear();
        }
    }

    pub fn end_word(&mut self) {
        self.end_text();
        match self.parts.len() {
            0 | 1 => self.words.extend(self.parts.pop()),
            _ => self.words.push(Expr::Concat(std::mem::take(&mut self.parts))),
        }
    }

    pub fn finish(mut self) -> Expr {
        self.end_word();
        self.words
            .pop_if({
                let is_single = self.words.len() == 1;
                move |_| is_single
            })
            .unwrap_or(Expr::List(self.words))
    }
}

/// Builds nested blocks from a flat run of `if`, `else` and `end` statements.
#[derive(Default)]
pub struct Blocks {
    current: Block,
    open: Vec<Open>,
}

struct Open {
    outer: Block,
    line: u32,
    head: Head,
    /// The branches of an `if` that have ended, each with its line and test.
    branches: Vec<(u32, Expr, Block)>,
}

pub enum Head {
    If(Expr),
    Else,
    For(Vec<Name>, Expr),
    Function(Function),
}

impl Blocks {
    pub fn push(&mut self, line: u32, action: Action) {
        self.current.push(Statement { line, action });
    }

    /// This and the next two give `None` where the nesting is wrong.
    pub fn open(&mut self, line: u32, head: Head) -> Option<()> {
        let outer = std::mem::take(&mut self.current);
        self.open.push(Open { outer, line, head, branches: Vec::new() });
        (self.open.len() <= limits::BUILD_NESTING).then_some(())
    }

    /// Goes on to the next branch of an `if`.
    pub fn branch(&mut self, line: u32, head: Head) -> Option<()> {
        let open =
            self.open.last_mut().filter(|open| open.branches.len() < 4 * limits::BUILD_NESTING)?;
        let Head::If(test) = std::mem::replace(&mut open.head, head) else { return None };
        open.branches.push((open.line, test, std::mem::take(&mut self.current)));
        open.line = line;
        Some(())
    }

    pub fn close(&mut self) -> Option<()> {
        let Open { outer, line, head, branches } = self.open.pop()?;
        let body = std::mem::replace(&mut self.current, outer);
        let one = |action| vec![Statement { line, action }];
        let last = match head {
            Head::If(test) => one(Action::If { test, then: body, otherwise: Vec::new() }),
            Head::Else => body,
            Head::For(names, items) => one(Action::For { names, items, body }),
            Head::Function(head) => one(Action::Define(Rc::new(Function { body, ..head }))),
        };
        self.current.extend(chain(branches, last));
        Some(())
    }

    /// The line of a block that was never closed is an error.
    pub fn finish(self) -> Result<Block, u32> {
        self.open.last().map_or(Ok(self.current), |open| Err(open.line))
    }
}

/// `if`, then `else if` for each further branch, then `otherwise`.
pub fn chain(branches: Vec<(u32, Expr, Block)>, otherwise: Block) -> Block {
    branches.into_iter().rfold(otherwise, |otherwise, (line, test, then)| {
        vec![Statement { line, action: Action::If { test, then, otherwise } }]
    })
}
