//! A header goes the way of the sources that include it.

use rustc_hash::FxHashSet;

use super::Verdict;
use crate::facts::{Builds, Presence};
use crate::{File, Route};

/// The search ends after this many sources that may take the header to AMD.
const SOURCES_CONSULTED: usize = 8;

pub(super) fn not_fenced(presence: Presence) -> bool {
    presence.on_amd() || presence.is_dropped()
}

pub(super) fn surely_on_amd(presence: Presence) -> bool {
    presence.sure.meets(Builds::AMD)
}

impl File<'_> {
    /// `None` where the header's own route stands.
    pub(super) fn verdict_of_includers(self) -> Option<Verdict> {
        let own = self.own_route();
        if own == Route::Hip {
            return None;
        }
        let (mut with_amd, mut without_amd) = (Vec::new(), None);
        // It takes more than a branch that may be AMD's to overrule a build file.
        let is_open = if own == Route::NvidiaOnly { surely_on_amd } else { not_fenced };
        for source in self.including_sources(is_open) {
            match source.own_route() {
                Route::NvidiaOnly => without_amd = without_amd.or(Some(source)),
                _ => with_amd.push(source),
            }
            if with_amd.len() == SOURCES_CONSULTED {
                break;
            }
        }
        // A source that takes the header to HIP as it stands counts before one that translates it.
        let rank = |source: &&Self| match source.own_route() {
            Route::Dual => None,
            route => Some(route),
        };
        let Some(&source) = with_amd.iter().min_by_key(rank) else {
            let reason =
                |source: Self| format!("only the CUDA build includes it, from {}", source.path());
            return without_amd.map(|source| (Route::NvidiaOnly, reason(source)));
        };
        let is_shared =
            without_amd.is_some() || with_amd.iter().any(|s| s.own_route() == Route::Cuda);
        let route = match (own, source.own_route()) {
            (Route::Torch | Route::Hipify, _) | (_, Route::Cuda) | (Route::Dual, Route::Hip) => {
                return None;
            }
            (_, Route::Hip) if is_shared => Route::Dual,
            (_, route) => route,
        };
        (route != own).then(|| (route, format!("{} includes it", source.path())))
    }

    /// The sources that include it at any depth, in branches that pass `is_open`.
    pub(super) fn including_sources(
        self,
        is_open: fn(Presence) -> bool,
    ) -> impl Iterator<Item = Self> {
        let (mut pending, mut seen) = (vec![self], FxHashSet::from_iter([self]));

        let leads_to = move |includer: Self, header: Self| {
            includer.included_files().any(|(own, presence)| own == header && is_open(presence))
        };
        let mut next: Option<(Self, _)> = None;
        std::iter::from_fn(move || {
            loop {
                let (header, includers) = match &mut next {
                    Some(next) => next,
                    None => pending.pop().map(|file| next.insert((file, file.includers())))?,
                };
                match includers.find(|&file| !seen.contains(&file) && leads_to(file, *header)) {
                    Some(file) if seen.insert(file) && file.is_header() => pending.push(file),
                    Some(source) => return Some(source),
                    None => next = None,
                }
            }
        })
    }
}
