//! A header goes the way of the sources that include it.

use hiplint_syntax::limits;
use rustc_hash::FxHashSet;

use crate::{Builds, Certainty, File, Presence, Route, Verdict};

pub(crate) fn not_fenced(presence: Presence) -> bool {
    presence.on_amd() || presence.is_dropped()
}

fn surely_on_amd(presence: Presence) -> bool {
    presence.sure.meets(Builds::AMD)
}

impl File<'_> {
    /// The route that it has from the sources that include it, or else from those that name it in a
    /// string. `None` where its own stands.
    pub(crate) fn verdict_of_users(self) -> Option<Verdict> {
        let is_included = self.is_header() && !self.dependents().all(Self::is_header);
        if is_included { self.verdict_of_includers() } else { self.verdict_of_loaders() }
    }

    fn verdict_of_includers(self) -> Option<Verdict> {
        let own = self.own_verdict();
        let (mut with_amd, mut without_amd) = (Vec::new(), None);
        // It takes more than a branch that may be AMD's to overrule a build file.
        let is_open = if own.route == Route::NvidiaOnly { surely_on_amd } else { not_fenced };
        for source in self.including_sources(is_open) {
            match source.own_route() {
                Route::NvidiaOnly => without_amd = without_amd.or(Some(source)),
                _ => with_amd.push(source),
            }
            let is_known = |source: &&Self| source.own_verdict().certainty == Certainty::Known;
            if with_amd.len() == limits::INCLUDERS_FOR_ROUTE
                || with_amd.iter().filter(is_known).count() == limits::AMD_INCLUDERS_FOR_ROUTE
            {
                break;
            }
        }
        let Some(best) = with_amd.iter().map(|source| source.own_verdict().certainty).max() else {
            let reason =
                |source: Self| format!("only the CUDA build includes it, from {}", source.path());
            let for_nvidia = without_amd.filter(|_| own.route != Route::Hip);
            return for_nvidia.map(|source| Verdict::known(Route::NvidiaOnly, reason(source)));
        };
        if own.route == Route::NvidiaOnly && best < Certainty::Known && self.has_amd_build() {
            return None;
        }
        let is_shared =
            without_amd.is_some() || with_amd.iter().any(|s| s.own_route() == Route::Cuda);
        // A source that takes the header to HIP as it stands counts before one that translates it.
        let rank = |source: &&Self| Some(source.own_route()).filter(|&route| route != Route::Dual);
        let surest = with_amd.iter().filter(|source| source.own_verdict().certainty == best);
        let &source = surest.min_by_key(rank)?;
        let route = match (own.route, source.own_route()) {
            (Route::Hip | Route::Torch | Route::Hipify, _)
            | (_, Route::Cuda)
            | (Route::Dual, Route::Hip) => own.route,
            (_, Route::Hip) if is_shared => Route::Dual,
            (_, route) => route,
        };
        let is_known = |source: Self| {
            source.own_route() != Route::NvidiaOnly
                && source.own_verdict().certainty == Certainty::Known
        };
        let is_sure = best < Certainty::Known
            || (route == Route::Cuda && !self.has_amd_build())
            || self
                .including_sources(surely_on_amd)
                .take(limits::INCLUDERS_FOR_ROUTE)
                .any(is_known);
        let (certainty, how) =
            if is_sure { (best, "") } else { (Certainty::Inferred, " in some builds") };
        let reason = match route == own.route && certainty == own.certainty {
            true => own.reason.clone(),
            false => format!("{} includes it{how}", source.path()),
        };
        Some(Verdict { route, certainty, reason })
    }

    /// Code that is compiled at run time goes the way of the sources that load it.
    fn verdict_of_loaders(self) -> Option<Verdict> {
        let own = self.own_verdict();
        if own.route != Route::Cuda || own.certainty == Certainty::Known {
            return None;
        }
        let namers = self.dependents().take(limits::INCLUDERS_FOR_ROUTE).flat_map(Self::namers);
        let mut loaders = namers.flat_map(|namer| {
            let sources = namer.is_header().then(|| namer.including_sources(not_fenced));
            sources.into_iter().flatten().chain((!namer.is_header()).then_some(namer))
        });
        let first = loaders.next()?;
        match [first]
            .into_iter()
            .chain(loaders)
            .take(limits::INCLUDERS_FOR_ROUTE)
            .find(|own| own.own_route() != Route::NvidiaOnly)
        {
            None => Some(Verdict::known(
                Route::NvidiaOnly,
                format!("only the CUDA build loads it, from {}", first.path()),
            )),
            Some(loader) => Some(Verdict {
                route: own.route,
                certainty: loader.own_verdict().certainty.min(Certainty::Inferred),
                reason: format!("{} loads it", loader.path()),
            }),
        }
    }

    /// The sources that include it at any depth, in branches that pass `is_open`.
    pub(crate) fn including_sources(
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
