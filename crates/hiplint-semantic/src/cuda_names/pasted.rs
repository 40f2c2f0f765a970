//! Finds the vendor's names that macros paste together.

use hiplint_project::{Builds, File};
use hiplint_syntax::{Expansion, SourceFile, Token, Tokens};

use super::uses::{is_global, is_set_by_build, share_amd_build, supplies, use_at};
use super::{Symbol, Use};
use crate::expansion::{self, PastedName, Preprocessor};

/// How a use came about that no token spells.
#[derive(Debug, Clone, Copy)]
pub struct Paste<'p> {
    pub operator: Token<'p>,
    /// The invocation, if it expands to the name and nothing else.
    pub whole: Option<Tokens<'p>>,
}

pub(super) fn add_uses<'p>(
    file: File<'p>,
    wanted: &dyn Fn(Symbol<'p>) -> bool,
    uses: &mut Vec<Use<'p>>,
) {
    let mut preprocessor = Preprocessor::new(file, Builds::AMD);
    for name in expansion::pasted_names(file).filter(|name| name.is_certain()) {
        let Some(symbol) = Symbol::named(name.text()) else { continue };
        let pieces = || name.pieces().map(Token::text);
        let is_hidden = !pieces().any(|piece| super::resolution::may_be_translated(file, piece));
        let symbol = Symbol { is_hidden, ..symbol };
        if wanted(symbol) && (is_hidden || symbol.hip().is_none()) {
            uses.extend(use_of(file, symbol, name, &mut preprocessor));
        }
    }
}

fn use_of<'p>(
    file: File<'p>,
    symbol: Symbol<'p>,
    name: PastedName<'p>,
    preprocessor: &mut Preprocessor<'p>,
) -> Option<Use<'p>> {
    let (used_at, operator) = (name.used_at()?, name.operator()?);
    let arguments = used_at.parenthesized();
    let given = name.pieces().find(|&piece| arguments.is_some_and(|list| list.contains(piece)));
    let used = use_at(file, symbol, given.unwrap_or(used_at))?;
    let own = supplies(file, symbol.text);
    if is_set_by_build(file, symbol.text)
        || own.iter().any(|own| share_amd_build(own.presence, used.presence))
    {
        return None;
    }
    let expansions = preprocessor.expand_around_blocks(name.invocation()?);
    let is_whole = expansions.iter().all(|expansion| expansion.tokens.len() == 1);
    let whole = expansions.first().filter(|_| is_whole).map(|expansion| expansion.source);
    let is_vendors = |expansion| refers_to_global(expansion, symbol.text);
    let paste = Some(Paste { operator, whole });
    expansions.iter().any(is_vendors).then_some(Use { paste, ..used })
}

/// Whether `name` stands in the expansion as a global name, and is not declared there.
fn refers_to_global(expansion: &Expansion<'_>, name: &str) -> bool {
    let Some(used_at) = expansion.source.first() else { return false };
    if expansion.tokens.first().is_some_and(|first| first.is(name)) && !is_global(used_at) {
        return false;
    }
    let mut text = String::new();
    for token in &expansion.tokens {
        // A word that stands apart from `::` is taken for a specifier.
        text.extend([if token.is("::") { "" } else { " " }, token.text()]);
    }
    let is_in_body = used_at.item().is_some_and(|item| {
        used_at.directive().is_some() || item.value().is_some_and(|body| body.contains(used_at))
    });
    let parsed = SourceFile::new(if is_in_body { format!("f() {{{text}}}") } else { text }.into());
    let is_declared =
        |token: Token<'_>| token.declared_item().is_some() || token.variable().is_some();
    parsed.occurrences(name).any(is_global) && !parsed.occurrences(name).any(is_declared)
}
