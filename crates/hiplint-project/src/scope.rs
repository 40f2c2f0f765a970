//! The project's own declarations that a file sees.

use std::sync::OnceLock;

use hiplint_syntax::{Item, Located, limits};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::presence::Depth;
use crate::{Builds, File, FileId, FileKind, NameHash, Presence, Project};

/// An item of the project, and the builds in which the asking file sees it.
#[derive(Debug, Clone, Copy)]
pub struct Definition<'p> {
    pub item: Item<'p>,
    pub presence: Presence,
}

pub type Definitions<'p> = SmallVec<[Definition<'p>; 2]>;

impl Definition<'_> {
    /// Whether it is a macro under `#ifndef` of its own name, which the build may set instead.
    pub fn is_default(self) -> bool {
        let (source, span) = self.item.place();
        let mut around =
            std::iter::successors(source.branch_at(span.start), |branch| branch.parent());
        around.any(|branch| {
            branch.guarded_definition().is_some_and(|name| Some(name) == self.item.name())
        })
    }
}

#[derive(Default)]
struct Scopes {
    own: OnceLock<Vec<(FileId, Presence)>>,
    borrowed: OnceLock<Vec<(FileId, Presence)>>,
}

impl<'p> File<'p> {
    /// This file and what it includes, each with the builds that include it. For a header, then
    /// what its includers bring.
    pub fn scope(self) -> impl Iterator<Item = (Self, Presence)> + Clone {
        self.own_scope().chain(self.borrowed_scope())
    }

    pub fn own_scope(self) -> impl Iterator<Item = (Self, Presence)> + Clone {
        self.with_files(self.layout_table::<Scopes>().own.get_or_init(|| {
            let mut seen = FxHashMap::<Self, Presence>::default();
            let mut pending = vec![(self, Presence::surely(Builds::all(self.settings())))];
            while let Some((file, arriving)) = pending.pop() {
                let known = seen.entry(file).or_default();
                if known.or(arriving) != *known {
                    *known = known.or(arriving);
                    let here = *known;
                    pending.extend(file.included_files().map(|(header, p)| (header, p.and(here))));
                }
            }
            self.closure().filter_map(|file| Some((file.id, *seen.get(&file)?))).collect()
        }))
    }

    /// What the includers of a header bring, beyond its own scope.
    pub fn borrowed_scope(self) -> impl Iterator<Item = (Self, Presence)> + Clone {
        self.with_files(self.layout_table::<Scopes>().borrowed.get_or_init(|| {
            let mut scope: Vec<(FileId, Presence)> = Vec::new();
            let mut places: FxHashMap<Self, Option<usize>> =
                self.closure().map(|f| (f, None)).collect();
            for (file, presence) in self.lenders().flat_map(Self::own_scope) {
                let place = *places.entry(file).or_insert_with(|| {
                    scope.push((file.id, presence));
                    Some(scope.len() - 1)
                });
                if let Some((_, known)) = place.map(|place| &mut scope[place]) {
                    *known = known.or(presence);
                }
            }
            scope
        }))
    }

    /// The files of [`Self::scope`], without the work of telling which builds include them.
    pub fn files_in_scope(self) -> impl Iterator<Item = Self> {
        let mut seen = rustc_hash::FxHashSet::default();
        let all = self.closure().chain(self.lenders().flat_map(Self::closure));
        all.filter(move |&file| seen.insert(file))
    }

    /// A header's nearest including sources, and what the build includes unasked.
    fn lenders(self) -> impl Iterator<Item = Self> {
        let is_root = |file: &Self| !file.is_header() || file.includers().next().is_none();
        let roots = self.dependents().skip(1).filter(is_root).take(limits::INCLUDERS_FOR_SCOPE);
        roots.chain(self.forced_includes())
    }

    fn with_files(
        self,
        scope: &'p [(FileId, Presence)],
    ) -> impl Iterator<Item = (Self, Presence)> + Clone {
        scope.iter().map(move |&(id, presence)| (self.project().by_id(id), presence))
    }

    /// The items with this name, in any namespace or type, in this file and its includes. If a
    /// header has none, those that its includers bring.
    pub fn definitions(self, name: &str) -> Definitions<'p> {
        let own = self.definitions_in(name, self.own_scope());
        if own.is_empty() { self.definitions_in(name, self.borrowed_scope()) } else { own }
    }

    pub fn definitions_in(
        self,
        name: &str,
        scope: impl Iterator<Item = (Self, Presence)>,
    ) -> Definitions<'p> {
        let hash = NameHash::of(name);
        let mut found = Definitions::new();
        for (file, included) in scope {
            for item in file.items_named(name, hash) {
                let offset = item.name().map_or(0, |name| name.span().start);
                let presence = if file == self {
                    self.presence_of_branch_at(offset)
                } else {
                    included.and(file.presence_to_depth(offset, Depth::TwiceDerived))
                };
                if !presence.may.is_empty() {
                    found.push(Definition { item, presence });
                }
            }
        }
        found
    }
}

impl Project {
    /// The sources in which a token spells `name`. This reads the whole project.
    pub fn files_mentioning(&self, name: &str) -> impl Iterator<Item = File<'_>> {
        self.files_of_kind(FileKind::Source).filter(move |file| file.mentions(name))
    }
}
