//! The sizes of built-in types and of their aliases.

use hiplint_mappings::types;
use hiplint_project::{Build, File};
use hiplint_syntax::{ItemKind, Token, Tokens, VariableKind};

use crate::symbols;

const MAX_ALIASES: u32 = 4;
const SPECIFIERS: [&str; 9] = [
    "const",
    "volatile",
    "static",
    "extern",
    "signed",
    "std",
    "__shared__",
    "__device__",
    "typename",
];

/// The bytes of a type, which may come with specifiers such as `__shared__`.
pub fn size_of<'p>(file: File<'p>, ty: Tokens<'p>, build: Build) -> Option<i64> {
    size_within(file, ty, build, MAX_ALIASES)
}

fn size_within<'p>(file: File<'p>, ty: Tokens<'p>, build: Build, aliases: u32) -> Option<i64> {
    if ty.top_level().any(|token| token.is("*")) {
        return Some(8);
    }
    let is_word = |token: &Token<'_>| {
        token.is_identifier() && !token.precedes("(") && !SPECIFIERS.contains(&token.text())
    };
    let words: Vec<_> = ty.top_level().filter(is_word).collect();
    // In `unsigned short int` and `long long`, one word gives the size.
    let mut sizing = words.iter().filter(|word| !matches!(word.text(), "unsigned" | "int"));
    let word = *sizing.next().or(words.first())?;
    if !sizing.all(|other| other.is(word.text())) {
        return None;
    }
    if let Some(bytes) = types::bytes(word.text()) {
        return bytes.try_into().ok();
    }
    let aliases = aliases.checked_sub(1)?;
    if let Some(local) = word.variable() {
        let is_alias = local.kind() == VariableKind::Alias;
        return is_alias.then(|| size_within(file, local.ty(), build, aliases))?;
    }
    let definitions = symbols::resolve(file, word);
    let mut seen = definitions.iter().filter(|it| it.presence.may.contains(build));
    let item = seen.next().filter(|_| seen.next().is_none())?.item;
    let is_alias = matches!(item.kind(), ItemKind::Alias | ItemKind::Macro);
    size_within(file, item.value().filter(|_| is_alias)?, build, aliases)
}
