//! Arguments that a macro leaves out in some builds, as `HIP_OR_CUDA(a, b)` does with one of its two.

use std::sync::OnceLock;

use hiplint_syntax::{Item, ItemKind, Located, Span, Token, limits};

use super::macros::macros_in;
use super::{Builds, Depth, Presence};
use crate::File;

/// Sorted by start. An argument comes before those inside it.
pub(crate) type DroppedArguments = Vec<(Span, Builds)>;

#[derive(Default)]
struct Dropped(OnceLock<DroppedArguments>);

fn ignores(definition: Item<'_>, position: usize) -> bool {
    let parameters =
        definition.parameter_list().map(|list| list.macro_arguments()).unwrap_or_default();
    let name = parameters
        .get(position)
        .and_then(|tokens| tokens.single())
        .filter(|name| name.is_identifier());
    name.zip(definition.value()).is_some_and(|(name, body)| !body.has(name.text()))
}

#[derive(Default)]
struct Selectors(OnceLock<Vec<u32>>);

/// The file's macros that stand in a branch and ignore an argument.
fn selectors(file: File<'_>) -> impl Iterator<Item = Item<'_>> {
    let syntax = file.syntax();
    let indices = file.text_table::<Selectors>().0.get_or_init(|| {
        let is_selector = |item: &Item<'_>| {
            let commas = item.parameter_list().map_or(0, |list| list.len() / 2);
            item.kind() == ItemKind::Macro
                && syntax
                    .branch_at(item.place().1.start)
                    .is_some_and(|b| b.index() > 0 || b.guarded_definition().is_none())
                && (0..=commas.min(limits::DROPPED_ARGUMENTS))
                    .any(|position| ignores(*item, position))
        };
        syntax.items().filter(is_selector).map(|item| item.index() as u32).collect()
    });
    indices.iter().map(|&index| syntax.item(index as usize))
}

impl<'p> File<'p> {
    /// Takes from `presence` the builds in which a macro around `offset` leaves it out.
    pub(crate) fn unless_dropped(self, offset: u32, presence: Presence) -> Presence {
        let dropped =
            self.snapshot_table::<Dropped>().0.get_or_init(|| self.find_dropped_arguments());
        let started = &dropped[..dropped.partition_point(|(span, _)| span.start <= offset)];
        let around = started
            .iter()
            .rev()
            .take(limits::DROPPED_ARGUMENTS)
            .filter(|(span, _)| span.contains(offset));
        around.fold(presence, |presence, &(_, builds)| presence.unless(Presence::surely(builds)))
    }

    fn find_dropped_arguments(self) -> DroppedArguments {
        let items = self.closure().flat_map(selectors);
        let mut names: Vec<&str> = items
            .filter_map(Item::name)
            .map(Token::text)
            .filter(|n| self.syntax().mentions(n))
            .collect();
        names.sort_unstable();
        names.dedup();
        let mut dropped = Vec::new();
        for name in names {
            let definitions = macros_in(name, self.own_scope(), Depth::TwiceDerived);
            let dropping = |position| {
                let (mut ignored, mut used) = (Builds::NONE, Builds::NONE);
                for definition in &definitions {
                    if ignores(definition.item, position) {
                        ignored |= definition.presence.sure;
                    } else {
                        used |= definition.presence.may;
                    }
                }
                ignored - used
            };
            let by_position: Vec<Builds> = (0..=limits::DROPPED_ARGUMENTS).map(dropping).collect();
            let calls =
                self.syntax().occurrences(name).filter(|token| token.declared_item().is_none());
            for arguments in calls.filter_map(Token::parenthesized) {
                let spans = arguments.macro_arguments().into_iter().map(|argument| argument.span());
                dropped.extend(
                    spans.zip(by_position.iter().copied()).filter(|(_, builds)| !builds.is_empty()),
                );
            }
        }
        dropped.sort_by_key(|(span, _)| span.start);
        dropped
    }
}
