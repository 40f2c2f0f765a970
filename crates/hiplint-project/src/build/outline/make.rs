//! A Makefile's assignments, recipe lines and lone expansions.

use hiplint_syntax::{Span, limits};
use makefile_lossless::{
    AssignmentOperator, ConditionalItem, Makefile, MakefileItem, MakefileVariant, ParseErrorKind,
    TextRange, VariableDefinition,
};

use super::Branch;

pub struct Statement {
    /// Its whole lines, without the last one's end.
    pub span: Span,
    /// The value, the command or the expansion.
    pub words: Span,
    /// The variable that it sets.
    pub variable: Option<String>,
    /// It is a `+=` that stands alone.
    pub is_addition: bool,
    /// Those that lead to it, outermost first.
    pub branches: Vec<Branch>,
}

pub fn statements(text: &str) -> Option<Vec<Statement>> {
    let is_short = text.len() <= limits::BUILD_FILE_BYTES;
    let parsed = is_short.then(|| Makefile::parse_with_variant(text, MakefileVariant::GNUMake))?;
    let mut errors = parsed.errors().iter();
    if errors.any(|error| error.kind() != ParseErrorKind::RecipeBeforeFirstTarget) {
        return None;
    }
    let mut walk = Walk { text, branches: Vec::new(), found: Vec::new() };
    walk.items(&mut parsed.tree().items().map(ConditionalItem::Item))?;
    Some(walk.found)
}

struct Walk<'t> {
    text: &'t str,
    branches: Vec<Branch>,
    found: Vec<Statement>,
}

impl Walk<'_> {
    fn items(&mut self, items: &mut dyn Iterator<Item = ConditionalItem>) -> Option<()> {
        if self.branches.len() > 4 * limits::BUILD_NESTING {
            return None;
        }
        for item in items {
            match item {
                ConditionalItem::Recipe(recipe)
                | ConditionalItem::Item(MakefileItem::Recipe(recipe)) => {
                    self.add(recipe.text_range(), recipe.text_range(), None, false);
                }
                ConditionalItem::Item(MakefileItem::Variable(own)) => self.assignment(&own, true),
                ConditionalItem::Item(MakefileItem::Rule(rule)) => match rule.scoped_assignment() {
                    Some(own) => self.assignment(&own, false),
                    None => self.items(&mut rule.body_items())?,
                },
                ConditionalItem::Item(MakefileItem::ExpressionStatement(own)) => {
                    self.add(own.text_range(), own.text_range(), None, false);
                }
                ConditionalItem::Item(MakefileItem::Conditional(conditional)) => {
                    let depth = self.branches.len();
                    for branch in conditional.branches() {
                        self.branches[depth..].iter_mut().for_each(|own| own.is_else = true);
                        let own = Branch { line: branch.line() as u32 + 1, is_else: false };
                        self.branches.extend(branch.conditional_kind().map(|_| own));
                        self.items(&mut branch.items())?;
                    }
                    self.branches.truncate(depth);
                }
                _ => {}
            }
        }
        Some(())
    }

    fn assignment(&mut self, variable: &VariableDefinition, is_alone: bool) {
        let is_addition = variable.assignment_operator_kind() == Some(AssignmentOperator::Append);
        if let Some(value) = variable.value_range() {
            self.add(variable.text_range(), value, variable.name(), is_alone && is_addition);
        }
    }

    fn add(&mut self, all: TextRange, words: TextRange, variable: Option<String>, adds: bool) {
        let end = |range: TextRange| {
            let end = self.text[..range.end().into()].trim_end_matches(['\n', '\r']).len() as u32;
            end.max(range.start().into())
        };
        let start = self.text[..all.start().into()].rfind('\n').map_or(0, |at| at as u32 + 1);
        let words = Span::new(words.start().into(), end(words));
        let (span, branches) = (Span::new(start, end(all).max(words.end)), self.branches.clone());
        self.found.push(Statement { span, words, variable, is_addition: adds, branches });
    }
}
