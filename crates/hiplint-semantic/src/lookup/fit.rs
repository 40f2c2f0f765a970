//! Ranks the declarations of one name.

use hiplint_project::{Builds, Definitions};
use hiplint_syntax::{Item, ItemKind};
use smallvec::SmallVec;

use super::arity::redeclares;
use super::scope::{Scope, is_member};

/// How well a declaration fits. The best hide the others.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Fit {
    Possible,
    /// In the scope at this depth: by inheritance or a `using namespace`, or directly.
    Visible {
        depth: usize,
        is_direct: bool,
    },
}

pub(super) const DIRECT: Fit = Fit::Visible { depth: usize::MAX, is_direct: true };

/// A class, and its bases from the nearest on.
#[derive(Default)]
pub(super) struct Lineage<'p> {
    pub(super) scopes: Vec<(usize, Scope<'p>)>,
    pub(super) has_unknown_base: bool,
}

impl<'p> Lineage<'p> {
    pub(super) fn distance_to(&self, scope: &Scope<'p>) -> Option<usize> {
        self.scopes.iter().find(|(_, own)| own.is(scope)).map(|&(distance, _)| distance)
    }

    pub(super) fn fit(&self, item: Item<'p>, scope: &Scope<'p>) -> Option<Fit> {
        match self.distance_to(scope) {
            Some(distance) => Some(Fit::Visible { depth: usize::MAX - distance, is_direct: true }),
            None => (self.has_unknown_base && is_member(item)).then_some(Fit::Possible),
        }
    }
}

/// Macros, and the declarations that fit best in some build.
pub(super) fn best<'p>(
    found: &Definitions<'p>,
    mut fit: impl FnMut(Item<'p>) -> Option<Fit>,
) -> Definitions<'p> {
    let is_macro = |item: Item<'p>| item.kind() == ItemKind::Macro;
    let mut fits: SmallVec<[Option<Fit>; 8]> =
        found.iter().map(|it| if is_macro(it.item) { None } else { fit(it.item) }).collect();
    // A body that is written outside its class or namespace fits as its prototype does.
    for (at, body) in found.iter().enumerate() {
        if fits[at] <= Some(Fit::Possible)
            && body.item.name().is_some_and(|name| name.follows("::"))
        {
            let better = found.iter().zip(&fits).filter(|&(_, &fit)| fit > fits[at]);
            let declared = better.filter(|(it, _)| redeclares(it.item, body.item));
            fits[at] = declared.map(|(_, &fit)| fit).max().unwrap_or(fits[at]);
        }
    }
    let top = fits.iter().copied().max().flatten();
    let is_kept = |at: usize| match fits[at] {
        None => is_macro(found[at].item),
        own if own == top => true,
        Some(Fit::Possible) => false,
        own => {
            let better = found.iter().zip(&fits).filter(|&(_, &other)| other > own);
            let hidden = better.fold(Builds::NONE, |all, (it, _)| all | it.presence.may);
            !(found[at].presence.may - hidden).is_empty()
        }
    };
    (0..found.len()).filter(|&at| is_kept(at)).map(|at| found[at]).collect()
}
