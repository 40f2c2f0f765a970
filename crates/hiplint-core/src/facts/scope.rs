//! The project's own declarations that a file sees, and the names that refer to them.

use hiplint_syntax::{Item, ItemKind, Located, Token};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::branches::Depth;
use super::{Builds, Presence};
use crate::project::{FileId, NameHash};
use crate::{File, FileKind, Project};

/// A header is judged with what this many of its nearest including sources bring.
const INCLUDERS_CONSULTED: usize = 4;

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

impl<'p> File<'p> {
    /// This file and what it includes, each with the builds that include it. For a header, then
    /// what its includers bring.
    pub fn scope(self) -> impl Iterator<Item = (Self, Presence)> + Clone {
        self.own_scope().chain(self.borrowed_scope())
    }

    pub fn own_scope(self) -> impl Iterator<Item = (Self, Presence)> + Clone {
        self.with_files(self.layout().own_scope.get_or_init(|| {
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

    pub(super) fn borrowed_scope(self) -> impl Iterator<Item = (Self, Presence)> + Clone {
        self.with_files(self.layout().borrowed_scope.get_or_init(|| {
            let is_root = |file: &Self| !file.is_header() || file.includers().next().is_none();
            let roots = self.dependents().skip(1).filter(is_root).take(INCLUDERS_CONSULTED);
            let mut scope: Vec<(FileId, Presence)> = Vec::new();
            let mut places: FxHashMap<Self, Option<usize>> =
                self.closure().map(|f| (f, None)).collect();
            for (file, presence) in roots.chain(self.forced_includes()).flat_map(Self::own_scope) {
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

    /// The macros with this name that the file sees without help from an includer.
    pub(super) fn own_macros(self, name: &str) -> Definitions<'p> {
        let hash = NameHash::of(name);
        let mut found = Definitions::new();
        for (file, included) in self.own_scope().filter(|(file, _)| file.may_define(hash)) {
            for item in file.items_named(name, hash).filter(|item| item.kind() == ItemKind::Macro) {
                let presence = file.presence_to_depth(item.place().1.start, Depth::TwiceDerived);
                found.push(Definition { item, presence: included.and(presence) });
            }
        }
        found
    }

    fn definitions_in(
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

    /// The items that a name may refer to, going by its qualifier and the types around it. The
    /// name may stand in another file. A local variable is not looked for: see `Token::variable`.
    pub fn resolve(self, name: Token<'p>) -> Definitions<'p> {
        let home = self.of(name);
        let mut found = self.definitions_in(name.text(), home.own_scope());
        if found.is_empty() {
            found = self.definitions(name.text());
        }
        let best = found.iter().map(|definition| fit(name, definition.item)).max().flatten();
        found.retain(|definition| {
            definition.item.kind() == ItemKind::Macro
                || (best.is_some() && fit(name, definition.item) == best)
        });
        found
    }

    /// The files that can see an item: those that include it, or a declaration of it.
    pub fn viewers(self, item: Item<'p>) -> impl Iterator<Item = Self> {
        let home = self.of(item);
        let mut declaring = vec![home];
        if let Some(name) = item.name().filter(|_| item.kind() == ItemKind::Function) {
            let namesakes = self.definitions_in(name.text(), home.own_scope()).into_iter();
            let prototypes = namesakes.filter(|d| d.item.kind() == ItemKind::Prototype);
            declaring.extend(prototypes.map(|definition| self.of(definition.item)));
        }
        let mut seen = rustc_hash::FxHashSet::default();
        declaring.into_iter().flat_map(Self::dependents).filter(move |&file| seen.insert(file))
    }

    /// Each token that may refer to an item, other than declarations, nearest files first.
    pub fn references(self, item: Item<'p>) -> impl Iterator<Item = Token<'p>> {
        let name = item.name().map_or("", Token::text);
        let files = self.viewers(item).filter(move |file| file.mentions(name));
        files.flat_map(move |file| file.syntax().occurrences(name)).filter(move |&token| {
            let is_macro = item.kind() == ItemKind::Macro;
            token.declared_item().is_none()
                && (is_macro || (token.variable().is_none() && fit(token, item).is_some()))
        })
    }
}

impl Project {
    /// The sources in which a token spells `name`. This reads the whole project.
    pub fn files_mentioning(&self, name: &str) -> impl Iterator<Item = File<'_>> {
        self.files_of_kind(FileKind::Source).filter(move |file| file.mentions(name))
    }
}

fn owners(item: Item<'_>) -> impl Iterator<Item = Item<'_>> {
    std::iter::successors(item.owner(), |owner| owner.owner())
}

/// How well a name fits an item that is spelt like it, or `None` if it cannot mean that item.
fn fit(name: Token<'_>, item: Item<'_>) -> Option<u8> {
    let is_class = |owner: &Item<'_>| owner.kind() == ItemKind::Type && !owner.tokens().has("enum");
    let class = owners(item).find(is_class);
    let is_called =
        |owner: Item<'_>, word: Token<'_>| owner.name().is_some_and(|own| own.is(word.text()));
    if name.is_member() {
        let is_out_of_line = item.name().and_then(Token::qualifier).is_some();
        return (class.is_some() || is_out_of_line).then_some(1);
    }
    if name.follows("::") {
        let qualifier = name.qualifier();
        let is_standard = qualifier.is_some_and(|word| word.is("std"));
        let matches =
            qualifier.is_some_and(|word| owners(item).any(|owner| is_called(owner, word)));
        return if matches { Some(2) } else { (!is_standard).then_some(1) };
    }
    let (Some(class), Some(user)) = (class, name.item()) else { return Some(2) };
    let user_class = user.name().and_then(Token::qualifier);
    if owners(user).any(|owner| owner == class)
        || user_class.is_some_and(|word| is_called(class, word))
    {
        return Some(3);
    }
    // It may be inherited.
    (user_class.is_some() || owners(user).any(|owner| is_class(&owner))).then_some(1)
}
