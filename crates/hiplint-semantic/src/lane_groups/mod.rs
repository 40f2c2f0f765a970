//! Code that must agree on the width of a warp: a kernel, the helpers that it calls, the other
//! kernels that call those, and the host code that sizes their launches.

mod links;
mod queries;
mod sites;

use hiplint_project::{File, FileKind, threads};
use hiplint_syntax::{Item, ItemKind, Located, Span, Token};
use rustc_hash::{FxHashMap, FxHashSet};

pub use self::links::Links;
use self::sites::item_around;
pub use self::sites::{Kind, Site, template_argument_count};
use crate::sides;
use crate::sides::Side;

#[derive(Default)]
pub struct Group<'p> {
    pub sites: Vec<Site<'p>>,
    /// The items that hold a site or lead to one, and the kernels that the host's width sizes.
    pub members: Vec<Item<'p>>,
    /// The tokens of host code whose value depends on the width.
    pub host_widths: FxHashSet<Token<'p>>,
}

/// The groups that have a member in one of these files.
///
/// Users are found wherever they are. The sites that they bring with them stand in what they
/// include, so the search grows outward until it meets no new file.
pub fn groups<'p>(links: &Links<'p>, files: &FxHashSet<File<'p>>) -> Vec<Group<'p>> {
    let project = links.project;
    project.index(&|| ());
    let (mut searched, mut sites) = (FxHashSet::default(), Vec::new());
    // The width that a host asks for may reach a kernel through any global.
    let askers =
        project.files_of_kind(FileKind::Source).filter(|&file| sites::may_ask_for_width(file));
    let mut fresh: Vec<File<'p>> =
        files.iter().flat_map(|file| file.closure()).chain(askers).collect();
    let mut wanted = Vec::new();
    loop {
        fresh.retain(|&file| searched.insert(file));
        if fresh.is_empty() {
            return wanted;
        }
        sites.extend(threads::map(&fresh, |&file| sites::sites(file)).concat());
        sites.sort_by_key(|site| (site.token.source().path(), site.token.span()));
        wanted = joined(links, &sites);
        wanted.retain(|group| {
            group.members.iter().any(|&item| files.contains(&project.file_of(item)))
        });
        let members = wanted.iter().flat_map(|group| &group.members);
        let homes: FxHashSet<File<'p>> = members.map(|&item| project.file_of(item)).collect();
        fresh = homes.into_iter().flat_map(File::scope).map(|(file, _)| file).collect();
    }
}

fn joined<'p>(links: &Links<'p>, sites: &[Site<'p>]) -> Vec<Group<'p>> {
    let mut sets = Sets::default();
    let mut pending: Vec<Token<'p>> = sites.iter().rev().map(|site| site.token).collect();
    let (mut climbed, mut flows) = (FxHashSet::default(), Vec::new());
    let mut followed = FxHashMap::default();
    let queries: FxHashSet<Token<'p>> = sites
        .iter()
        .filter(|s| matches!(s.kind, Kind::Property | Kind::Attribute))
        .map(|s| s.token)
        .collect();
    while let Some(token) = pending.pop() {
        let Some(item) = item_around(token) else { continue };
        let file = links.project.file_of(token);
        sets.find(item);
        if queries.contains(&token) || sides::side_at(file, token) == Side::Host {
            let flow = queries::follow(links, token, item, &mut followed);
            flow.kernels.iter().chain(&flow.met).for_each(|&other| sets.join(item, other));
            let prototypes =
                flow.kernels.iter().filter(|kernel| kernel.kind() == ItemKind::Prototype);
            for &prototype in prototypes {
                definitions_of(links, prototype).for_each(|kernel| sets.join(item, kernel));
            }
            flows.push((item, flow.tokens));
        } else if !sides::is_kernel(file, item)
            && sides::side(file, item) != Side::Host
            && climbed.insert(item)
        {
            for &mention in links.mentions(item).iter() {
                item_around(mention).into_iter().for_each(|user| sets.join(item, user));
                pending.push(mention);
            }
        }
    }

    let mut groups: Vec<Group<'p>> = sets.items.iter().map(|_| Group::default()).collect();
    for item in sets.items.clone() {
        groups[sets.find(item)].members.push(item);
    }
    for &site in sites {
        item_around(site.token)
            .into_iter()
            .for_each(|item| groups[sets.find(item)].sites.push(site));
    }
    for (item, tokens) in flows {
        groups[sets.find(item)].host_widths.extend(tokens);
    }
    groups.retain(|group| !group.sites.is_empty());
    groups
}

fn definitions_of<'p>(links: &Links<'p>, prototype: Item<'p>) -> impl Iterator<Item = Item<'p>> {
    let name = prototype.name().map_or("", Token::text);
    let tokens =
        links.project.files_mentioning(name).flat_map(move |file| file.syntax().occurrences(name));
    tokens.filter_map(Token::declared_item).filter(|item| item.kind() == ItemKind::Function)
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
            let file = links.project.file_of(item);
            let is_part = |item: Item<'p>| match item.kind() {
                ItemKind::Function => {
                    sides::side(file, item) != Side::Host && !sides::is_kernel(file, item)
                }
                kind => kind != ItemKind::Prototype && kind != ItemKind::Namespace,
            };
            items.extend(
                links.mentioned_by(item).iter().filter(|&&item| is_part(item) && seen.insert(item)),
            );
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

/// Disjoint sets of items, in the order in which they were met.
#[derive(Default)]
struct Sets<'p> {
    items: Vec<Item<'p>>,
    indices: FxHashMap<Item<'p>, usize>,
    parents: Vec<usize>,
}

impl<'p> Sets<'p> {
    fn find(&mut self, item: Item<'p>) -> usize {
        let mut at = *self.indices.entry(item).or_insert_with(|| {
            self.items.push(item);
            self.parents.push(self.parents.len());
            self.parents.len() - 1
        });
        while self.parents[at] != at {
            self.parents[at] = self.parents[self.parents[at]];
            at = self.parents[at];
        }
        at
    }

    fn join(&mut self, a: Item<'p>, b: Item<'p>) {
        let (a, b) = (self.find(a), self.find(b));
        self.parents[a.max(b)] = a.min(b);
    }
}
