//! Whether a stretch of code may do more than work out values and set its own variables.

use hiplint_mappings::error_texts::Getter;
use hiplint_mappings::strings;
use hiplint_project::{Build, File};
use hiplint_syntax::{Expr, ItemKind, Node, Role, Token, Tokens, VariableKind, limits};

use crate::symbols;
use crate::types::{self, Type};

/// Whether running these tokens may print, throw, or write anything but plain local variables. A
/// call that has not ended by the last token has not happened.
pub fn has_effects<'p>(file: File<'p>, code: Tokens<'p>) -> bool {
    Effects { file, tokens_left: limits::EFFECT_TOKENS }.within(code, 0)
}

struct Effects<'p> {
    file: File<'p>,
    tokens_left: usize,
}

impl<'p> Effects<'p> {
    fn within(&mut self, code: Tokens<'p>, depth: u32) -> bool {
        let Some(left) =
            self.tokens_left.checked_sub(code.len()).filter(|_| depth < limits::WRITE_DEPTH)
        else {
            return true;
        };
        self.tokens_left = left;
        code.iter().any(|token| self.at(token, code, depth))
    }

    fn at(&mut self, token: Token<'p>, code: Tokens<'p>, depth: u32) -> bool {
        if matches!(token.text(), "throw" | "new" | "delete" | "asm" | "co_await") {
            return true;
        }
        if let Some(variable) = token.variable().filter(|it| it.name() == token) {
            // A constructor and a destructor run.
            return match types::of_variable(self.file, variable, Build::AmdHost) {
                Type::Standard(class) => !strings::copies_argument(class),
                Type::Class(_) | Type::Unknown => {
                    variable.kind() == VariableKind::Local && !variable.ty().has("auto")
                }
                _ => false,
            };
        }
        let Some(node) = token.node().filter(|it| it.clause().role() != Role::Type) else {
            return false;
        };
        let has_ended =
            |node: Node<'p>| node.tokens().last().is_some_and(|last| code.contains(last));
        match node.expr() {
            _ if node.is_in_broken_clause() => true,
            Expr::Assign { target: place, .. }
            | Expr::Unary { operator: "++" | "--", operand: place } => {
                has_ended(node) && !self.is_own(place)
            }
            Expr::Binary { operator: "<<" | ">>", left, .. } => {
                types::of(self.file, left, Build::AmdHost).bits().is_none()
            }
            Expr::Cast { .. } => types::cast(self.file, node).is_none(),
            // A call is judged at its closing bracket.
            Expr::Call(call) if node.tokens().last() == Some(token) => {
                types::cast(self.file, node).is_none()
                    && call
                        .name()
                        .filter(|it| it.variable().is_none())
                        .is_none_or(|name| self.of_callee(name, depth))
            }
            Expr::Name(name)
                if name == token && token.variable().is_none() && token.call().is_none() =>
            {
                let definitions = symbols::resolve(self.file, name).into_iter().map(|it| it.item);
                let mut bodies = definitions
                    .filter(|it| it.kind() == ItemKind::Macro)
                    .filter_map(|it| it.value());
                bodies.any(|body| !body.contains(name) && self.within(body, depth + 1))
            }
            _ => false,
        }
    }

    fn of_callee(&mut self, name: Token<'p>, depth: u32) -> bool {
        let callees = symbols::resolve(self.file, name);
        let mut bodies = callees
            .iter()
            .map(|it| it.item)
            .filter(|it| it.kind() != ItemKind::Prototype)
            .peekable();
        if Getter::find(name.text()).is_some() {
            return false;
        } else if bodies.peek().is_none() {
            return !callees.is_empty() || !strings::only_reads(name.text());
        }
        bodies.any(|callee| match (callee.kind(), callee.value()) {
            (ItemKind::Macro, Some(body)) if callee.parameter_list().is_none() => {
                depth >= limits::WRITE_DEPTH
                    || body.single().is_none_or(|renamed| self.of_callee(renamed, depth + 1))
            }
            (ItemKind::Function | ItemKind::Macro, Some(body)) => self.within(body, depth + 1),
            _ => true,
        })
    }

    /// Whether it is a variable that no other name can refer to from outside.
    fn is_own(&self, place: Node<'p>) -> bool {
        place.unparenthesized().as_name().and_then(Token::variable).is_some_and(|variable| {
            let is_argument =
                variable.item().kind() == ItemKind::Macro && variable.kind() != VariableKind::Local;
            let ty = types::of_variable(self.file, variable, Build::AmdHost);
            !is_argument
                && !variable.ty().has("static")
                && !matches!(ty, Type::Reference(_) | Type::Class(_) | Type::Unknown)
        })
    }
}
