//! Which items may have to do with lanes, going by the vendors' names that they lead to. Only those
//! are read.
//!
//! In a large template library nearly all code leads there in the end. So an item is read for its
//! own sake only if it also has a [`Sign`] of something that could be wrong.

use std::hash::Hash;
use std::sync::{OnceLock, PoisonError, RwLock};

use hiplint_mappings::lanes;
use hiplint_project::{File, FileId, NameHash};
use hiplint_syntax::{Item, ItemKind, SourceFile, Token, limits};
use rustc_hash::{FxHashMap, FxHashSet};

use super::signs::{Sign, Signs};
use super::{support, widths};
use crate::calls;

#[derive(Default)]
pub(super) struct Relevance {
    /// The names of such items in all that the file sees.
    names: FxHashSet<NameHash>,
    /// The indices of the file's own items that are read.
    own: FxHashSet<usize>,
}

/// An item as other files get to it.
#[derive(Clone, Copy)]
struct Export {
    name: NameHash,
    /// What its users must mention. That is the class of a constant or an alias, whose own name
    /// may be as common as `value`.
    handle: NameHash,
    /// Its users only launch it, so nothing that they do has to do with lanes in turn.
    is_kernel: bool,
    distance: Distance,
}

/// How many functions lie between a name and a vendor's.
type Distance = u8;

/// All greater distances count as this one.
const FAR: Distance = limits::LANE_WRAPPERS + 1;

/// What follows from one file's text.
#[derive(Default)]
struct Exports {
    /// Its items that lead to lanes within the file.
    of_lanes: OnceLock<Vec<Export>>,
    /// Each name that an item of it uses.
    uses: OnceLock<Vec<(NameHash, Export)>>,
    /// Whether it declares a device function whose body may be compiled apart.
    has_device_prototype: OnceLock<bool>,
}

/// The users of each name, in the headers that have been entered so far.
#[derive(Default)]
struct Users(RwLock<FxHashMap<NameHash, Vec<(FileId, Export)>>>);

#[derive(Default)]
struct IsEntered(OnceLock<()>);

fn vendors_names<'a>() -> impl Iterator<Item = &'a str> {
    lanes::names().chain([support::NAMESPACE]).map(|name| -> &'a str { name })
}

impl Export {
    /// `None` for a function of the host's that gives no value: other files do not read those.
    fn of(item: Item<'_>) -> Option<Self> {
        let name = item.name().filter(|name| !name.is("operator"))?;
        let is_function = item.kind() == ItemKind::Function;
        let may_qualify = |word: Token<'_>| {
            let is_macro = word.text().len() > 2 && !word.text().contains(char::is_lowercase);
            word.is_identifier() && (is_macro || word.text().starts_with('_'))
        };
        let gives_value = || {
            item.value()
                .is_some_and(|body| body.len() <= limits::HELPER_TOKENS && body.has("return"))
        };
        if is_function && !item.specifiers().iter().any(may_qualify) && !gives_value() {
            return None;
        }
        let class = item.owner().filter(|owner| !is_function && owner.kind() == ItemKind::Type);
        let is_named_by_class = item.kind() == ItemKind::Alias || item.specifiers().has("static");
        let handle = class.filter(|_| is_named_by_class).and_then(Item::name).unwrap_or(name);
        Some(Self {
            name: NameHash::of(name.text()),
            handle: NameHash::of(handle.text()),
            is_kernel: is_function && item.specifiers().has("__global__"),
            distance: is_function.into(),
        })
    }

    /// The same item, which mentions a name at this distance.
    fn through(self, distance: Distance) -> Self {
        let distance = if self.is_kernel { 0 } else { FAR.min(self.distance + distance) };
        Self { distance, ..self }
    }
}

/// The items that hold one of `seeds`, or the name of such an item that `passes_on`. Each comes
/// with the distance of the nearest name that it holds.
fn mark<'p>(
    syntax: &'p SourceFile,
    mut seeds: Vec<(&'p str, Distance)>,
    passes_on: impl Fn(Item<'p>) -> bool,
) -> FxHashMap<Item<'p>, Distance> {
    let (mut marked, mut seen) = (FxHashMap::default(), FxHashMap::default());
    seeds.retain(|&(name, distance)| is_nearer(&mut seen, name, distance));
    while let Some((name, distance)) = seeds.pop() {
        let uses = syntax.occurrences(name);
        for item in uses.filter_map(Token::item) {
            if is_nearer(&mut marked, item, distance) && passes_on(item) {
                let distance =
                    FAR.min(distance + Distance::from(item.kind() == ItemKind::Function));
                let name = item.name().map(Token::text).filter(|&name| name != "operator");
                seeds.extend(
                    name.filter(|name| is_nearer(&mut seen, name, distance)).zip(Some(distance)),
                );
            }
        }
    }
    marked
}

/// Records a distance, and returns whether it is the least so far.
fn is_nearer<K: Eq + Hash>(least: &mut FxHashMap<K, Distance>, key: K, distance: Distance) -> bool {
    let known = least.entry(key).or_insert(Distance::MAX);
    let is_nearer = distance < *known;
    *known = distance.min(*known);
    is_nearer
}

/// The words from which `##` may make the name of an intrinsic.
fn pasted_starts(syntax: &SourceFile) -> impl Iterator<Item = &str> {
    let macros = syntax
        .items()
        .filter(|item| item.kind() == ItemKind::Macro && item.parameter_list().is_some());
    let starts = macros
        .flat_map(|item| item.tokens().iter())
        .filter(|word| word.text().starts_with("__") && word.precedes("##"));
    starts.map(Token::text).filter(|start| lanes::names().any(|name| name.starts_with(start)))
}

fn exported(file: File<'_>) -> &[Export] {
    file.text_table::<Exports>().of_lanes.get_or_init(|| {
        let syntax = file.syntax();
        let widths = widths::candidates(file).filter_map(Item::name).map(Token::text);
        let vendors = vendors_names().filter(|name| syntax.mentions(name));
        let seeds = widths.chain(pasted_starts(syntax)).chain(vendors).map(|name| (name, 0));
        let marked =
            mark(syntax, seeds.collect(), |item| Export::of(item).is_some_and(|it| !it.is_kernel));
        marked
            .into_iter()
            .filter_map(|(item, distance)| Some(Export::of(item)?.through(distance)))
            .collect()
    })
}

fn uses(file: File<'_>) -> &[(NameHash, Export)] {
    file.text_table::<Exports>().uses.get_or_init(|| {
        let (mut all, mut seen) = (Vec::new(), FxHashSet::default());
        let has_code =
            |item: &Item<'_>| !matches!(item.kind(), ItemKind::Type | ItemKind::Namespace);
        for item in file.syntax().items().filter(has_code) {
            let Some((body, user)) = item.value().zip(Export::of(item)) else { continue };
            let is_used = |word: &Token<'_>| {
                let is_called =
                    || word.next().is_some_and(|it| matches!(it.text(), "(" | "<" | "::"));
                word.is_identifier() && (body.len() <= limits::CONSTANT_TOKENS || is_called())
            };
            seen.clear();
            let names = body.iter().filter(is_used).map(|word| NameHash::of(word.text()));
            all.extend(names.filter(|&name| seen.insert(name)).map(|name| (name, user)));
        }
        all
    })
}

/// The sources that hold the bodies of a header's device functions.
fn compiled_apart(header: File<'_>) -> impl Iterator<Item = File<'_>> {
    let is_declared = header.text_table::<Exports>().has_device_prototype.get_or_init(|| {
        let mut items = header.syntax().occurrences("__device__").filter_map(Token::item);
        header.is_header() && items.any(|item| item.kind() == ItemKind::Prototype)
    });
    is_declared.then(|| calls::namesakes(header)).into_iter().flatten()
}

/// `found`, and the items of these headers that lead to one of them. One header's helper may call
/// another's.
fn with_users<'p>(file: File<'p>, headers: &[File<'p>], mut found: Vec<Export>) -> Vec<Export> {
    let users = &file.project().snapshot_table::<Users>().0;
    for &header in headers {
        header.snapshot_table::<IsEntered>().0.get_or_init(|| {
            let own = uses(header);
            let mut users = users.write().unwrap_or_else(PoisonError::into_inner);
            own.iter()
                .for_each(|&(name, user)| users.entry(name).or_default().push((header.id, user)));
        });
    }
    let users = users.read().unwrap_or_else(PoisonError::into_inner);
    let visible: FxHashSet<FileId> = headers.iter().map(|header| header.id).collect();
    let (mut followed, mut next) = (FxHashMap::default(), 0);
    while let Some(&export) = found.get(next) {
        next += 1;
        if !export.is_kernel && is_nearer(&mut followed, export.handle, export.distance) {
            let all = users.get(&export.handle).into_iter().flatten();
            found.extend(
                all.filter(|(home, _)| visible.contains(home))
                    .map(|&(_, user)| user.through(export.distance)),
            );
        }
    }
    found
}

impl Relevance {
    pub(super) fn of(file: File<'_>) -> Self {
        let headers: Vec<File<'_>> = file.files_in_scope().filter(|&it| it != file).collect();
        let sources = headers.iter().copied().flat_map(compiled_apart);
        let all = headers.iter().copied().chain(sources).chain([file]);
        let exports: Vec<Export> = all.flat_map(exported).copied().collect();
        let syntax = file.syntax();
        if exports.is_empty() && !vendors_names().any(|name| syntax.mentions(name)) {
            return Self::default();
        }
        let exports = with_users(file, &headers, exports);
        let vendors = || vendors_names().map(NameHash::of);
        let mut handles: FxHashMap<_, _> = vendors().map(|name| (name, 0)).collect();
        exports.iter().for_each(|it| _ = is_nearer(&mut handles, it.handle, it.distance));
        let seeds =
            syntax.names().filter_map(|name| Some((name, *handles.get(&NameHash::of(name))?)));
        let pasted = pasted_starts(syntax).map(|name| (name, 0));
        let marked = mark(syntax, seeds.chain(pasted).collect(), |_| true);
        let own_names =
            marked.keys().filter_map(|item| item.name()).map(|it| NameHash::of(it.text()));
        let names = exports.iter().map(|it| it.name).chain(vendors()).chain(own_names).collect();

        let kernels = exports.iter().filter(|it| it.is_kernel).map(|it| it.name);
        let signs = Signs::new(headers.iter().copied().chain([file]), kernels);
        let is_read = |&(&item, &distance): &(&Item<'_>, &Distance)| match signs.of(item) {
            Sign::Thread => true,
            Sign::Number => distance < FAR,
            Sign::None => false,
        };
        let own = marked.iter().filter(is_read).map(|(item, _)| item.index()).collect();
        Self { names, own }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.names.is_empty()
    }

    /// Whether an item of the file itself may have to do with lanes.
    pub(super) fn holds(&self, item: Item<'_>) -> bool {
        self.own.contains(&item.index())
    }

    pub(super) fn leads_to_lanes(&self, name: &str) -> bool {
        self.names.contains(&NameHash::of(name))
    }
}
