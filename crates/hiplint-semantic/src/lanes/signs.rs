//! What an item must have in its own words for a fault to be its own, and not its callee's.

use std::sync::OnceLock;

use hiplint_mappings::lanes::{self, Kind};
use hiplint_mappings::qualifiers::HIP_LAUNCH;
use hiplint_project::{File, NameHash};
use hiplint_syntax::{Item, ItemKind, Token, TokenKind, limits, literal};
use rustc_hash::FxHashMap;

use super::{support, widths};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Sign {
    None,
    /// A number that may be a width, a mask or threads for half a wave, or a helper that gives a mask.
    Number,
    /// A thread's index, a launch, or one of the vendors' lane names.
    Thread,
}

/// The names that are a sign, in all that a file sees.
pub(super) struct Signs(FxHashMap<NameHash, Sign>);

#[derive(Default)]
struct Own(OnceLock<Vec<(NameHash, Sign)>>);

impl Signs {
    pub(super) fn new<'p>(
        files: impl Iterator<Item = File<'p>>,
        kernels: impl Iterator<Item = NameHash>,
    ) -> Self {
        let vendors =
            lanes::names().chain(lanes::THREAD_INDICES).chain([HIP_LAUNCH, support::NAMESPACE]);
        let fixed = vendors.map(NameHash::of).chain(kernels).map(|name| (name, Sign::Thread));
        let mut signs = FxHashMap::default();
        for (name, sign) in files.flat_map(helpers).copied().chain(fixed) {
            signs.entry(name).and_modify(|known| *known = sign.max(*known)).or_insert(sign);
        }
        Self(signs)
    }

    pub(super) fn of(&self, item: Item<'_>) -> Sign {
        let mut most = Sign::None;
        for word in item.tokens().iter() {
            most = most.max(match word.kind() {
                _ if word.is("<<<") || word.precedes("##") => Sign::Thread,
                TokenKind::Identifier => {
                    self.0.get(&NameHash::of(word.text())).copied().unwrap_or(Sign::None)
                }
                _ if is_width_or_mask(word) => Sign::Number,
                _ => continue,
            });
            if most == Sign::Thread {
                break;
            }
        }
        most
    }
}

pub(super) fn is_width_or_mask(word: Token<'_>) -> bool {
    let number = || literal::integer(word.text()).map(|it| it.value);
    match word.kind() {
        TokenKind::Number if word.follows("~") || word.follows("<<") || word.follows(">>") => {
            matches!(number(), Some(0 | 5 | 6))
        }
        TokenKind::Number => number()
            .is_some_and(|it| it % 64 == 32 || matches!(it, 16 | 31 | 63 | 64 | 0xffff_ffff)),
        _ => false,
    }
}

/// A file's constants and short helpers that stand for a sign, or for another of them.
fn helpers(file: File<'_>) -> &[(NameHash, Sign)] {
    file.text_table::<Own>().0.get_or_init(|| {
        let mut found: FxHashMap<&str, Sign> = FxHashMap::default();
        for item in file.syntax().items() {
            let body = item.value().filter(|body| body.len() <= limits::CONSTANT_TOKENS);
            let Some((name, body)) = item.name().zip(body) else { continue };
            let is_constant = item.kind() != ItemKind::Type && widths::is_constant_like(item);
            let sign = |word: Token<'_>| match word.kind() {
                TokenKind::Identifier if lanes::THREAD_INDICES.contains(&word.text()) => {
                    Sign::Thread
                }
                TokenKind::Identifier if gives_mask(word) => Sign::Number,
                TokenKind::Identifier if is_constant && is_width(word) => Sign::Number,
                TokenKind::Identifier if is_constant => {
                    found.get(word.text()).copied().unwrap_or(Sign::None)
                }
                _ if is_constant && is_width_or_mask(word) => Sign::Number,
                _ => Sign::None,
            };
            if let Some(sign) = body.iter().map(sign).max().filter(|&it| it > Sign::None) {
                found
                    .entry(name.text())
                    .and_modify(|known| *known = sign.max(*known))
                    .or_insert(sign);
            }
        }
        found.into_iter().map(|(name, sign)| (NameHash::of(name), sign)).collect()
    })
}

fn is_width(word: Token<'_>) -> bool {
    lanes::width(word.text(), || word.qualifier().map(Token::text)).is_some()
}

fn gives_mask(word: Token<'_>) -> bool {
    let operation = word.precedes("(").then(|| lanes::operation(word.text())).flatten();
    operation.is_some_and(|it| matches!(it.kind, Kind::Ballot | Kind::LaneMask))
}
