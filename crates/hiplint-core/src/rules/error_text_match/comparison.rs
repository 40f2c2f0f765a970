//! The fix that compares codes in place of a search.

use std::collections::BTreeSet;

use hiplint_mappings::errors::{self, Api};
use hiplint_semantic::error_text::{Cast, ErrorText, Fidelity, Match, Subject, Verdict};
use hiplint_syntax::{
    Expr, ItemKind, Located, Node, Statement, StatementKind, Token, Variable, VariableKind,
};

use super::MOST_NAMED;
use crate::fix::error_names::Speller;
use crate::{Edit, File, Fix, FixLevel, Location, edits, fix};

pub(super) struct Comparison {
    pub(super) edit: Edit,
    /// The aliases or map entries that its names need.
    pub(super) support: Vec<Edit>,
    title: String,
    level: FixLevel,
}

/// A fix for each of the matches, which all read the same variable if there are several.
pub(super) fn fixes<'p>(
    file: File<'p>,
    speller: &mut Speller<'p>,
    group: &[&Match<'p>],
) -> Vec<Option<Fix>> {
    let compare = |found: &&Match<'p>| {
        let Subject::Text(text) = found.subject else { return None };
        let code = text.code.filter(|code| errors::by_name(code.text()).is_none())?;
        let can_repeat = !code.tokens().iter().any(|t| t.is("(") || t.is("++") || t.is("--"));
        let at = found.search.node.first_token();
        let (code, is_ready) = converted(file, text, operand(file, code), speller, at)?;
        let comparison = Comparison::new(found, &code, can_repeat, speller, file, at)?;
        Some(if is_ready {
            comparison
        } else {
            Comparison { level: FixLevel::Unsafe, ..comparison }
        })
    };
    let comparisons: Vec<Option<Comparison>> = group.iter().map(compare).collect();
    let mut all: Vec<Edit> = comparisons.iter().flatten().map(|c| c.edit.clone()).collect();
    let holders = group.iter().flat_map(|found| found.search.subject.copies.iter().copied());
    let leaves_unused = remove_unused(holders, &mut all);
    all.extend(comparisons.iter().flatten().flat_map(|c| c.support.iter().cloned()));
    // Only the last of the searches to go can take the variable with it.
    let highest = comparisons.iter().flatten().map(|comparison| comparison.level).max();
    let whole = highest.filter(|_| leaves_unused).and_then(|level| {
        fix::make_fix(file.project(), "Compare the error code, and not its text", level, all)
    });
    let fix = |Comparison { edit, support, title, level }| match &whole {
        Some(whole) if whole.level == level && group.len() > 1 => Some(whole.clone()),
        Some(whole) if whole.level == level => Some(Fix { title, ..whole.clone() }),
        _ => fix::make_fix(file.project(), title, level, support.into_iter().chain([edit])),
    };
    comparisons.into_iter().map(|comparison| fix(comparison?)).collect()
}

impl Comparison {
    /// `code` is the text of an operand. Names are spelt as they would be in `file` at `at`.
    pub(super) fn new<'p>(
        found: &Match<'p>,
        code: &str,
        can_repeat: bool,
        speller: &mut Speller<'p>,
        file: File<'p>,
        at: Token<'p>,
    ) -> Option<Self> {
        let search = &found.search;
        let Verdict { node, is_true_on_match } = search.verdict?;
        let api = found.getter.api;
        let meant = found.fit.as_ref()?.meant(api);
        let spell = |code: &errors::ErrorCode| speller.spell(file, code.in_api(api)?.name, at);
        let (names, levels): (Vec<_>, Vec<_>) =
            meant.iter().take(MOST_NAMED).filter_map(spell).unzip();
        let has_directive = node.text().contains('#') && node.first_token().directive().is_none();
        if names.is_empty()
            || meant.len() > if can_repeat { MOST_NAMED } else { 1 }
            || search.subject.fidelity > Fidelity::Likely
            || has_directive
            || node.is_in_broken_clause()
        {
            return None;
        }
        let (operator, joint) = if is_true_on_match { ("==", " || ") } else { ("!=", " && ") };
        let tests: Vec<String> =
            names.iter().map(|name| format!("{code} {operator} {}", name.text)).collect();
        let mut text = tests.join(joint);
        if needs_parentheses(node, names.len() > 1) {
            text = format!("({text})");
        } else if node
            .first_token()
            .previous()
            .is_some_and(|word| word.is_identifier() && word.span().end == node.span().start)
        {
            text.insert(0, ' ');
        }
        // Words of AMD's in CUDA code have never matched on NVIDIA.
        let is_for_amd = meant[0].api == Api::Hip && api != Api::Hip;
        let is_safe = meant.len() == 1
            && levels == [FixLevel::Safe]
            && search.subject.fidelity == Fidelity::Exact
            && !search.is_doubtful
            && !(is_for_amd && file.presence(at).on_nvidia());
        let quoted: Vec<String> = names.iter().map(|name| format!("`{}`", name.text)).collect();
        Some(Self {
            edit: edits::replace(node, text),
            support: names.into_iter().flat_map(|name| name.edits).collect(),
            title: format!("Compare the code with {}", quoted.join(", ")),
            level: if is_safe { FixLevel::Safe } else { FixLevel::Unsafe },
        })
    }
}

/// An operand with the cast that its wrapper gave it, and whether every build has that type.
pub(super) fn converted<'p>(
    file: File<'p>,
    text: ErrorText<'p>,
    operand: String,
    speller: &mut Speller<'p>,
    at: Token<'p>,
) -> Option<(String, bool)> {
    let Some(cast) = text.cast else { return Some((operand, true)) };
    let (ty, level) = speller.spell(file, text.getter.api.type_name(), at)?;
    let written = match cast {
        Cast::C => format!("({}){operand}", ty.text),
        Cast::Static => format!("static_cast<{}>({operand})", ty.text),
    };
    Some((written, level == FixLevel::Safe))
}

/// The code as the left side of `==`.
pub(super) fn operand<'p>(file: File<'p>, code: Node<'p>) -> String {
    // A macro or its parameter may stand for an expression that binds less tightly.
    let is_replaced = |name: Token<'p>| match name.variable() {
        Some(it) => it.item().kind() == ItemKind::Macro && it.kind() != VariableKind::Local,
        None => file.definitions(name.text()).iter().any(|it| {
            let value = it.item.value_node().filter(|_| it.item.kind() == ItemKind::Macro);
            value.is_some_and(|value| {
                binds_loosely(value) || value.as_name().and_then(Token::variable).is_some()
            })
        }),
    };
    let name = code.as_name().or_else(|| code.as_call()?.name());
    if binds_loosely(code) || name.is_some_and(is_replaced) {
        format!("({})", code.text())
    } else {
        code.text().to_owned()
    }
}

fn binds_loosely(node: Node<'_>) -> bool {
    matches!(node.expr(), Expr::Binary { .. } | Expr::Assign { .. } | Expr::Conditional { .. })
}

fn needs_parentheses(replaced: Node<'_>, is_list: bool) -> bool {
    match replaced.parent().map(Node::expr) {
        Some(Expr::Binary { operator, .. }) => {
            is_list || !matches!(operator, "&&" | "||" | "and" | "or")
        }
        Some(Expr::Conditional { .. }) => is_list,
        Some(Expr::Unary { .. } | Expr::Cast { .. }) => true,
        Some(_) => false,
        None => {
            replaced.clause().item().kind() == ItemKind::Macro
                && replaced.clause().statement().is_none()
        }
    }
}

/// The places that edits replace. They do not overlap.
pub(super) struct Replaced(BTreeSet<Location>);

impl Replaced {
    pub(super) fn by(edits: &[Edit]) -> Self {
        Self(edits.iter().map(|edit| edit.location.clone()).collect())
    }

    pub(super) fn covers(&self, token: Token<'_>) -> bool {
        let place = Location::of(token);
        let past = Location { span: crate::Span::new(place.span.start, u32::MAX), ..place.clone() };
        let before = self.0.range(..past).next_back();
        before.is_some_and(|edit| edit.path == place.path && edit.span.covers(place.span))
    }
}

/// Adds the removal of each variable that `edits` leave unused, and returns whether there is one.
pub(super) fn remove_unused<'p>(
    variables: impl Iterator<Item = Variable<'p>>,
    edits: &mut Vec<Edit>,
) -> bool {
    let mut variables: Vec<Variable<'p>> = variables.collect();
    variables.sort_by_key(|variable| (variable.name().source().path(), variable.name().span()));
    variables.dedup();
    let (mut replaced, before) = (Replaced::by(edits), edits.len());
    for variable in variables.into_iter().rev() {
        if let Some(statement) = own_statement(variable)
            && variable.uses().all(|token| replaced.covers(token))
        {
            let removal = edits::remove(statement);
            replaced.0.insert(removal.location.clone());
            edits.push(removal);
        }
    }
    edits.len() > before
}

/// The statement that declares this variable and does nothing else.
fn own_statement(variable: Variable<'_>) -> Option<Statement<'_>> {
    let statement = variable.name().statement().filter(|s| s.kind() == StatementKind::Simple)?;
    let is_in_block = statement
        .parent()
        .is_none_or(|parent| matches!(parent.kind(), StatementKind::Block | StatementKind::Lambda));
    let is_alone = !statement.tokens().outside_templates().any(|token| token.is(","));
    (is_in_block && is_alone).then_some(statement)
}
