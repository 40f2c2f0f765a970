//! Which items may have to do with lanes, judged by names alone. Only those are read closely, and
//! only calls of those are followed.

use std::sync::OnceLock;

use hiplint_mappings::lanes;
use hiplint_project::{File, NameHash};
use hiplint_syntax::{Item, SourceFile, Token};
use rustc_hash::FxHashSet;

use super::{Warps, naming};

pub(super) struct Relevance {
    /// The names of such items in all that the file sees.
    names: FxHashSet<NameHash>,
    /// For each item of the file itself.
    own: Vec<bool>,
}

/// For each item, whether it holds a name that `is_seed` accepts, or the name of an item that does.
fn items_leading_to(syntax: &SourceFile, is_seed: impl Fn(&str) -> bool) -> Vec<bool> {
    let mut is_marked = vec![false; syntax.items().len()];
    let mut pending: Vec<&str> = syntax.names().filter(|name| is_seed(name)).collect();
    let mut seen: FxHashSet<&str> = pending.iter().copied().collect();
    while let Some(name) = pending.pop() {
        for item in syntax.occurrences(name).filter_map(Token::item) {
            if !std::mem::replace(&mut is_marked[item.index()], true) {
                pending.extend(item.name().map(Token::text).filter(|name| seen.insert(name)));
            }
        }
    }
    is_marked
}

fn is_about_lanes(name: &str) -> bool {
    naming::hints_at_lanes(name) || lanes::operation(name).is_some()
}

fn marked_names(syntax: &SourceFile, is_marked: &[bool]) -> impl Iterator<Item = NameHash> {
    let marked = syntax.items().filter(|item| is_marked[item.index()]);
    marked.filter_map(Item::name).map(|name| NameHash::of(name.text()))
}

#[derive(Default)]
struct LaneNames(OnceLock<Vec<NameHash>>);

/// The names of a file's items that lead to lanes within the file.
fn lane_names(file: File<'_>) -> &[NameHash] {
    file.text_table::<LaneNames>().0.get_or_init(|| {
        marked_names(file.syntax(), &items_leading_to(file.syntax(), is_about_lanes)).collect()
    })
}

impl<'p> Warps<'p> {
    fn relevance(&self) -> &Relevance {
        self.relevance.get_or_init(|| {
            let mut names: FxHashSet<_> =
                self.file.scope().flat_map(|(file, _)| lane_names(file)).copied().collect();
            if names.is_empty() {
                return Relevance { names, own: Vec::new() };
            }
            let own = items_leading_to(self.file.syntax(), |name| {
                names.contains(&NameHash::of(name)) || is_about_lanes(name)
            });
            names.extend(marked_names(self.file.syntax(), &own));
            Relevance { names, own }
        })
    }

    /// Whether anything that the file sees has to do with lanes.
    pub(super) fn sees_lanes(&self) -> bool {
        !self.relevance().names.is_empty()
    }

    pub(super) fn may_use_lanes(&self, item: Item<'p>) -> bool {
        self.file.of(item) != self.file || self.relevance().own.get(item.index()) == Some(&true)
    }

    /// Whether a call of this name is worth following.
    pub(super) fn may_lead_to_lanes(&self, name: Token<'p>) -> bool {
        let hash = NameHash::of(name.text());
        let home = self.file.of(name);
        is_about_lanes(name.text())
            || self.relevance().names.contains(&hash)
            || (home != self.file && lane_names(home).contains(&hash))
    }
}
