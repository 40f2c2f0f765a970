//! Parameters and local variables: where they are declared, read and written.

use std::ops::Range;
use std::sync::OnceLock;

use super::{Clause, Role, Statement};
use crate::{Declaration, Expr, Item, Node, Token, Tokens};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum VariableKind {
    /// The parameter of a function or macro at this position.
    Parameter(usize),
    TemplateParameter(usize),
    /// A local variable, or a lambda's parameter.
    Local,
    /// A local `using` or `typedef`.
    Alias,
}

pub(super) struct VariableData {
    pub(super) kind: VariableKind,
    pub(super) name: u32,
    pub(super) ty: Range<u32>,
    /// Empty for a macro's parameter and for a `using`.
    pub(super) declarator: Range<u32>,
    pub(super) initializer: Option<u32>,
    /// The statement to whose end it is visible, or none for the item's end.
    pub(super) scope: Option<u32>,
    /// The variable of the same name that is visible again after this one.
    pub(super) hides: Option<u32>,
    pub(super) is_reassigned: OnceLock<bool>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Variable<'a> {
    pub(super) item: Item<'a>,
    pub(super) index: u32,
}

/// An assignment to a variable after its declaration.
#[derive(Debug, Clone, Copy)]
pub struct Write<'a> {
    pub target: Token<'a>,
    /// `=`, `+=` and so on.
    pub operator: &'a str,
    pub value: Node<'a>,
}

impl<'a> Variable<'a> {
    fn data(self) -> &'a VariableData {
        &self.item.body().variables[self.index as usize]
    }

    pub fn item(self) -> Item<'a> {
        self.item
    }

    pub fn kind(self) -> VariableKind {
        self.data().kind
    }

    pub fn name(self) -> Token<'a> {
        Token { file: self.item.file, index: self.data().name }
    }

    /// Its specifiers and type, shared with the variables declared beside it. For an alias, the
    /// type that it stands for. A macro's parameter has none.
    pub fn ty(self) -> Tokens<'a> {
        self.item.file.run(self.data().ty.clone())
    }

    /// Its type and shape. For an alias, what it stands for. A macro's parameter has none.
    pub fn declaration(self) -> Option<Declaration<'a>> {
        match self.item.file.run(self.data().declarator.clone()) {
            own if own.is_empty() => self.ty().as_type(),
            own => Declaration::parse(self.ty(), own, Some(self.name())),
        }
    }

    pub fn initializer(self) -> Option<Clause<'a>> {
        Some(Clause { item: self.item, index: self.data().initializer? })
    }

    pub fn is_array(self) -> bool {
        self.declaration().is_some_and(|declaration| declaration.is_array())
    }

    /// The `for` that declares it in its head.
    pub fn declaring_loop(self) -> Option<Statement<'a>> {
        let scope = Statement { item: self.item, index: self.data().scope? };
        (scope.kind() == super::StatementKind::For).then_some(scope)
    }

    /// The tokens in which its name can refer to it.
    pub fn scope(self) -> Tokens<'a> {
        let statement = self.data().scope.map(|index| Statement { item: self.item, index });
        statement.map_or(self.item.tokens(), Statement::tokens).starting_at(self.data().name)
    }

    /// Each mention after the declaration, in order. Writes are among them.
    pub fn uses(self) -> impl Iterator<Item = Token<'a>> {
        let later = self.scope().after(self.name());
        later.occurrences(self.name().text()).filter(move |token| token.variable() == Some(self))
    }

    /// Each assignment to it or to one of its elements, in order. Increments are not included.
    pub fn writes(self) -> impl Iterator<Item = Write<'a>> {
        self.assigned_at().filter_map(|(target, operator)| match operator.node()?.expr() {
            Expr::Assign { operator, value, .. } => Some(Write { target, operator, value }),
            _ => None,
        })
    }

    fn assigned_at(self) -> impl Iterator<Item = (Token<'a>, Token<'a>)> {
        self.uses().filter_map(|target| {
            let after = target.file.run(target.index + 1..u32::MAX);
            let operator = after.top_level().find(|token| !token.is("["))?;
            let is_test = matches!(operator.text(), "==" | "!=" | "<=" | ">=");
            (operator.text().ends_with('=') && !is_test).then_some((target, operator))
        })
    }

    /// Whether anything may change it after its declaration.
    pub fn is_reassigned(self) -> bool {
        *self.data().is_reassigned.get_or_init(|| self.has_change())
    }

    fn has_change(self) -> bool {
        let steps =
            |token: Token<'_>| ["++", "--"].iter().any(|s| token.follows(s) || token.precedes(s));
        let is_lent = |token: Token<'_>| {
            let before = token.previous().filter(|before| before.is("&"));
            before.is_some_and(|ampersand| ampersand.follows("(") || ampersand.follows(","))
        };
        (self.assigned_at().next().is_some() || self.uses().any(|t| steps(t) || is_lent(t)))
            && !self.declaration().is_some_and(|own| own.is_const() && !own.is_pointer())
    }

    /// The expression that it holds wherever it is read.
    pub fn only_value(self) -> Option<Node<'a>> {
        let is_fixed = self.kind() == VariableKind::Local && !self.is_reassigned();
        self.initializer().filter(|clause| is_fixed && clause.role() == Role::Initializer)?.root()
    }
}

impl<'a> Item<'a> {
    /// Its template parameters, parameters and local variables, in order.
    pub fn variables(self) -> impl Iterator<Item = Variable<'a>> {
        (0..self.body().variables.len() as u32).map(move |index| Variable { item: self, index })
    }

    /// The parameter at `position`, unless it has no name.
    pub fn parameter(self, position: usize) -> Option<Variable<'a>> {
        let mut in_head = self.variables().take_while(|v| v.kind() != VariableKind::Local);
        in_head.find(|variable| variable.kind() == VariableKind::Parameter(position))
    }
}

impl<'a> Token<'a> {
    /// The parameter or local variable that this name declares or refers to.
    pub fn variable(self) -> Option<Variable<'a>> {
        if !self.is_identifier() || self.is_member() || self.follows("::") {
            return None;
        }
        let (item, name) = (self.item()?, self.raw().payload());
        let body = item.body();
        let declared_by_now = body.variables_by_name.partition_point(|&(other, index)| {
            (other, body.variables[index as usize].name) <= (name, self.index)
        });
        let &(other, index) = body.variables_by_name[..declared_by_now].last()?;
        let latest = (other == name).then_some(Variable { item, index });
        let hidden = |inner: &Variable<'a>| Some(Variable { item, index: inner.data().hides? });
        std::iter::successors(latest, hidden).find(|variable| variable.scope().contains(self))
    }
}
