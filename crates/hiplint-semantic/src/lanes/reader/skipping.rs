//! Most of a kernel is arithmetic on its data. Such clauses are not parsed.

use hiplint_mappings::lanes;
use hiplint_syntax::{Clause, Role, Token, TokenKind, Variable};

use super::Reader;
use crate::lanes::Namesakes;
use crate::lanes::value::Shape;

impl<'p> Reader<'_, 'p> {
    /// Whether reading the clause would teach nothing. A skipped variable is noted as unknown.
    pub(super) fn may_skip(&mut self, clause: Clause<'p>) -> bool {
        let is_plain =
            matches!(clause.role(), Role::Plain | Role::Initializer | Role::Step | Role::Condition);
        let mut words = clause.tokens().iter();
        let is_idle = self.lanes.is_filtered()
            && is_plain
            // One of numbers alone has a value.
            && words.clone().any(|word| self.is_unknown_variable(word))
            && !words.any(|word| self.is_telling(word));
        if is_idle && let Some(variable) = clause.variable() {
            self.places.entry((variable, "")).or_default();
        }
        is_idle
    }

    fn is_unknown_variable(&self, word: Token<'p>) -> bool {
        let is_unknown =
            |it: Variable<'p>| self.places.get(&(it, "")).is_none_or(|it| it.number.is_none());
        word.is_identifier() && !word.precedes("=") && word.variable().is_some_and(is_unknown)
    }

    fn is_telling(&self, word: Token<'p>) -> bool {
        match word.kind() {
            TokenKind::Number => {
                word.text().len() > 1 && !word.text().starts_with("0.") || word.follows(">>")
            }
            TokenKind::Identifier => match word.variable() {
                Some(variable) => self.is_tracked(variable, word),
                None => {
                    self.from_macros.contains_key(word.text())
                        || lanes::is_built_in(word.text())
                        || self.lanes.may_lead_to_lanes(word)
                        || self.lanes.namesakes(word) >= Namesakes::Callable
                }
            },
            _ => matches!(word.text(), "<<" | "<<<" | "&&" | "||" | "?" | "##"),
        }
    }

    /// Whether something is known of the variable, or this mention may be the first to tell.
    fn is_tracked(&self, variable: Variable<'p>, at: Token<'p>) -> bool {
        let is_shared = || variable.ty().has("__shared__") || variable.ty().has("volatile");
        match self.places.get(&(variable, "")) {
            _ if at.precedes(".") || at.precedes("(") => true,
            _ if at.precedes("[") && is_shared() => true,
            None => at.precedes("="),
            Some(value) if matches!(value.shape, Shape::Counter(_)) => {
                value.crosses || at.precedes("=") || at.precedes("+=")
            }
            Some(value) => value.is_known() || value.crosses,
        }
    }
}
