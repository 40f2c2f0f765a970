//! Code that must agree on the width of a warp: a kernel, the helpers that it calls, the other
//! kernels that call those, and the host code that sizes their launches.

use hiplint_semantic::sides;
use hiplint_semantic::sides::Side;
use hiplint_syntax::{Item, ItemKind, Token, TokenKind, literal};
use rustc_hash::{FxHashMap, FxHashSet};

use super::links::Links;
use super::queries;
use super::sites::{self, Kind, Site, is_for_amd, item_around};
use crate::{FileKind, Finding, Location, Project, Span};

#[derive(Default)]
pub(super) struct Group<'p> {
    pub(super) sites: Vec<Site<'p>>,
    /// The items that hold a site or lead to one, and the kernels that the host's width sizes.
    pub(super) members: Vec<Item<'p>>,
    /// The tokens of host code whose value depends on the width.
    pub(super) host_widths: FxHashSet<Token<'p>>,
}

pub(super) fn groups<'p>(links: &Links<'p>) -> Vec<Group<'p>> {
    let files: Vec<_> = links.project.files_of_kind(FileKind::Source).collect();
    links.project.index(&|| ());
    let sites = hiplint_project::threads::map(&files, |&file| sites::sites(file)).concat();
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
    for site in sites {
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
pub(super) struct Reach<'p> {
    pub(super) items: Vec<Item<'p>>,
    spans: FxHashMap<&'p str, Vec<Span>>,
}

impl<'p> Reach<'p> {
    pub(super) fn of(links: &Links<'p>, group: &Group<'p>) -> Self {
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

    /// A 64 or 63 by which code for AMD counts lanes.
    pub(super) fn count_of_64(&self, project: &'p Project) -> Option<Token<'p>> {
        let is_about_lanes = |name: Token<'_>| {
            let name = name.text().to_ascii_lowercase();
            ["warp", "wave", "lane"].iter().any(|word| name.contains(word))
        };
        let counts_lanes = |&number: &Token<'p>| {
            let (file, before) = (project.file_of(number), number.previous());
            let is_for_amd_alone =
                !file.presence(number).on_nvidia() || file.has_extension(&["hip"]);
            let constant =
                number.item().filter(|item| item.kind() != ItemKind::Function).and_then(Item::name);
            let name = constant.or(before.filter(|t| t.is("=")).and_then(Token::previous));
            let divides = before.is_some_and(|operator| matches!(operator.text(), "%" | "&" | "/"));
            is_for_amd_alone
                && is_for_amd(file, number)
                && (divides || name.is_some_and(is_about_lanes))
        };
        let items = self.items.iter().filter(|item| !item.is_too_long());
        let tokens = items.flat_map(|item| item.tokens().iter());
        let numbers = tokens.filter(|token| token.kind() == TokenKind::Number);
        numbers
            .filter(|n| literal::integer(n.text()).is_some_and(|n| matches!(n.value, 63 | 64)))
            .find(counts_lanes)
    }

    /// Those of `sorted` whose places are in its code, in no order.
    pub(super) fn among<'s, T>(
        &self,
        sorted: &'s [T],
        place: fn(&T) -> &Location,
    ) -> impl Iterator<Item = &'s T> {
        let spans =
            self.spans.iter().flat_map(|(&path, spans)| spans.iter().map(move |span| (path, span)));
        spans.flat_map(move |(path, span)| {
            let before = |at| {
                sorted.partition_point(|it| (&*place(it).path, place(it).span.start) < (path, at))
            };
            &sorted[before(span.start)..before(span.end)]
        })
    }

    pub(super) fn findings<'f>(&self, sorted: &'f [Finding]) -> impl Iterator<Item = &'f Finding> {
        self.among(sorted, |finding| &finding.location)
    }
}

impl<'p> Group<'p> {
    pub(super) fn kernels(&self, links: &Links<'p>) -> impl Iterator<Item = Item<'p>> {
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
