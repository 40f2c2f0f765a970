//! The value of an integer constant expression in one build.

use hiplint_project::{Build, File};
use hiplint_syntax::{Expr, Item, ItemKind, Node, Role, Token, VariableKind, condition};

use crate::{symbols, types};

/// How many nodes one question may visit, so that macros which double or refer to each other end.
const FUEL: u32 = 200;

/// Follows local constants, macros, enumerators, constants and functions without parameters.
pub fn constant<'p>(file: File<'p>, node: Node<'p>, build: Build) -> Option<i64> {
    Evaluation { file, build, fuel: FUEL }.node(node)
}

/// The expression that a macro, a constant, an enumerator or a function stands for in a build,
/// if there is exactly one.
pub fn constant_expression<'p>(file: File<'p>, item: Item<'p>, build: Build) -> Option<Node<'p>> {
    match item.kind() {
        ItemKind::Macro | ItemKind::Enumerator => item.value_node(),
        ItemKind::Variable => {
            let is_fixed = item.specifiers().has("const") || item.specifiers().has("constexpr");
            item.value_node().filter(|_| is_fixed)
        }
        ItemKind::Function => {
            let mut results = item.clauses().filter(|clause| {
                clause.role() == Role::Result && file.presence(*clause).may.contains(build)
            });
            results.next().filter(|_| results.next().is_none())?.root()
        }
        _ => None,
    }
}

struct Evaluation<'p> {
    file: File<'p>,
    build: Build,
    fuel: u32,
}

impl<'p> Evaluation<'p> {
    fn node(&mut self, node: Node<'p>) -> Option<i64> {
        self.fuel = self.fuel.checked_sub(1)?;
        let first = node.peeled().first_token();
        if let Some(ty) = first.parenthesized().filter(|_| first.is("sizeof"))
            && ty.len() + 3 == node.peeled().tokens().len()
        {
            return types::size_of(self.file, ty, self.build);
        }
        match node.peeled().expr() {
            Expr::Number(_) => Some(node.peeled().as_integer()?.value as i64),
            Expr::Name(name) => self.name(name),
            Expr::Call(call) if call.arguments().next().is_none() => self.name(call.name()?),
            Expr::Unary { operator: "-", operand } => self.node(operand)?.checked_neg(),
            Expr::Unary { operator: "~", operand } => Some(!self.node(operand)?),
            Expr::Unary { operator: "!", operand } => Some((self.node(operand)? == 0).into()),
            Expr::Binary { operator, left, right } => {
                condition::apply(operator, self.node(left)?, self.node(right)?)
            }
            Expr::Conditional { condition, then, otherwise } => {
                let chosen = if self.node(condition)? == 0 { otherwise } else { then };
                self.node(chosen)
            }
            _ => None,
        }
    }

    fn name(&mut self, name: Token<'p>) -> Option<i64> {
        if let Some(variable) = name.variable() {
            return self
                .node(variable.only_value().filter(|_| variable.kind() == VariableKind::Local)?);
        }
        let mut agreed = None;
        for definition in symbols::resolve(self.file, name) {
            let item = definition.item;
            if definition.presence.may.contains(self.build) && item.kind() != ItemKind::Prototype {
                let value = self.node(constant_expression(self.file, item, self.build)?)?;
                if *agreed.get_or_insert(value) != value {
                    return None;
                }
            }
        }
        agreed
    }
}
