//! Code that must agree on the width of a warp: a kernel, the helpers that it calls, the other
//! kernels that call those, and the host code that sizes their launches.

mod links;
mod queries;
mod search;
mod sites;

use hiplint_syntax::{Item, ItemKind, Span, Token};
use rustc_hash::{FxHashMap, FxHashSet};

pub use self::links::Links;
pub use self::search::{groups, seeds_in};
pub use self::sites::{Kind, Site, template_argument_count};
use crate::sides;

#[derive(Default)]
pub struct Group<'p> {
    pub sites: Vec<Site<'p>>,
    /// The items that hold a site or lead to one, and the kernels that the host's width sizes.
    pub members: Vec<Item<'p>>,
    /// The tokens of host code whose value depends on the width.
    pub host_widths: FxHashSet<Token<'p>>,
}

/// A group's members with the device code, macros and constants that they use.
pub struct Reach<'p> {
    pub items: Vec<Item<'p>>,
    /// Where those and the kernels' launches stand, for each path.
    pub spans: FxHashMap<&'p str, Vec<Span>>,
}

impl<'p> Reach<'p> {
    pub fn of(links: &Links<'p>, group: &Group<'p>) -> Self {
        let (mut items, mut next) = (group.members.clone(), 0);
        let mut seen: FxHashSet<Item<'p>> = items.iter().copied().collect();
        while let Some(&item) = items.get(next) {
            items.extend(links.parts_of(item).iter().filter(|&&part| seen.insert(part)));
            next += 1;
        }
        let mut spans: FxHashMap<&str, Vec<Span>> = FxHashMap::default();
        let launches = group.kernels(links).flat_map(|kernel| links.mentions(kernel).to_vec());
        let launches = launches.filter_map(|launch| Some(launch.statement()?.tokens()));
        for tokens in items.iter().map(|item| item.tokens()).chain(launches) {
            spans.entry(links.project.file_of(tokens).path()).or_default().push(tokens.span());
        }
        Self { items, spans }
    }
}

impl<'p> Group<'p> {
    /// Where the author already counts 64 lanes on AMD.
    pub fn count_of_64(&self, links: &Links<'p>) -> Option<Token<'p>> {
        self.members.iter().find_map(|&item| links.lanes(item).count_of_64(item))
    }

    /// An intrinsic in which lanes meet from two arms of a branch.
    pub fn meeting_across_branches(&self, links: &Links<'p>) -> Option<Token<'p>> {
        self.members.iter().find_map(|&item| links.lanes(item).meeting_across_branches(item))
    }

    pub fn kernels(&self, links: &Links<'p>) -> impl Iterator<Item = Item<'p>> {
        let is_kernel = |item: &Item<'p>| {
            item.kind() == ItemKind::Function
                && sides::is_kernel(links.project.file_of(*item), *item)
        };
        self.members.iter().copied().filter(is_kernel)
    }
}
