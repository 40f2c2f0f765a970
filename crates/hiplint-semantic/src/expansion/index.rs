//! Finds the macros that are worth expanding, from the text of their definitions alone.

use std::sync::OnceLock;

use hiplint_mappings::qualifiers::HIP_LAUNCH;
use hiplint_project::{File, FileId, NameHash};
use hiplint_syntax::{Span, limits};
use memchr::memmem;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

/// Something that a macro does with its arguments.
#[derive(Debug, Clone, Copy)]
pub enum Effect {
    Paste,
    Launch,
}

/// What one file's macros do. A macro is known by the span of its name.
#[derive(Default)]
struct Index {
    names: Vec<NameHash>,
    /// By [`Effect`], the macros that have it themselves.
    direct: [Vec<Span>; 2],
    /// Each name that a macro may hand arguments to, and that macro.
    calls: Vec<(NameHash, Span)>,
}

/// The names in `file` that may be macros with this effect, their own or that of a macro which
/// they hand their arguments to. Some may turn out not to be.
pub fn macros_with(file: File<'_>, effect: Effect) -> Vec<&str> {
    let vendors: &[&str] = if let Effect::Launch = effect { &[HIP_LAUNCH] } else { &[] };
    search(file, vendors, Some(effect))
}

/// Those of `targets` that `file` mentions, and its names that may be macros which hand their
/// arguments to one.
pub fn macros_leading_to<'p>(file: File<'p>, targets: &[&'p str]) -> Vec<&'p str> {
    search(file, targets, None)
}

fn search<'p>(file: File<'p>, targets: &[&'p str], effect: Option<Effect>) -> Vec<&'p str> {
    let (mut names, mut hashes) = (targets.to_vec(), FxHashSet::default());
    let indices: Vec<_> = headers(file).map(|header| (header, index(header))).collect();
    for &(header, index) in &indices {
        let direct = effect.into_iter().flat_map(|effect| &index.direct[effect as usize]);
        names.extend(direct.map(|&name| &header.text()[name]));
    }
    let mut followed = 0;
    for _ in 0..limits::MACRO_FORWARDINGS {
        let callees: FxHashSet<_> = (names[followed..].iter().map(|name| NameHash::of(name)))
            .filter(|&hash| hashes.insert(hash))
            .collect();
        if callees.is_empty() {
            break;
        }
        followed = names.len();
        for &(header, index) in &indices {
            let callers = index.calls.iter().filter(|(callee, _)| callees.contains(callee));
            names.extend(callers.map(|&(_, name)| &header.text()[name]));
        }
    }
    names.retain(|name| file.syntax().mentions(name));
    names.sort_unstable();
    names.dedup();
    names
}

/// Whether `file` may see a `#define` of the name in any build. Which builds do costs more to tell.
pub(super) fn may_see(file: File<'_>, name: NameHash) -> bool {
    headers(file).any(|header| header.may_define(name))
}

/// The files in scope that define each macro. This pays where many names are looked up.
pub(super) fn definers(file: File<'_>) -> FxHashMap<NameHash, SmallVec<[File<'_>; 1]>> {
    let mut definers: FxHashMap<_, SmallVec<_>> = FxHashMap::default();
    for header in headers(file) {
        for &name in &index(header).names {
            let files = definers.entry(name).or_default();
            files.extend((files.last() != Some(&header)).then_some(header));
        }
    }
    definers
}

#[derive(Default)]
struct Headers(OnceLock<Vec<FileId>>);

/// The files in scope that define any macro.
fn headers(file: File<'_>) -> impl Iterator<Item = File<'_>> {
    let ids = file.snapshot_table::<Headers>().0.get_or_init(|| {
        let all = file.files_in_scope().filter(|header| !header.skim().defined.is_empty());
        all.map(|header| header.id).collect()
    });
    ids.iter().map(move |&id| file.project().by_id(id))
}

fn index(file: File<'_>) -> &Index {
    file.text_table::<OnceLock<Index>>().get_or_init(|| {
        let mut index = Index::default();
        for &name in &file.skim().defined {
            index.names.push(NameHash::of(&file.text()[name]));
            index.add(name, logical_line(&file.text()[name.end as usize..]));
        }
        index
    })
}

impl Index {
    /// `rest` is what follows the macro's name.
    fn add(&mut self, name: Span, rest: &str) {
        // `, ##__VA_ARGS__` joins nothing.
        let joins = |at: usize| !rest[..at].trim_end().ends_with(',');
        if rest.contains('#') && memmem::find_iter(rest.as_bytes(), b"##").any(joins) {
            self.direct[Effect::Paste as usize].push(name);
        }
        let is_in_word = |c: char| c.is_ascii_alphanumeric() || c == '_';
        if !rest.starts_with('(') {
            // Only an alias takes arguments without having parameters.
            let body = rest.trim_start_matches(|c: char| c.is_whitespace() || c == '\\');
            let (word, after) = body.split_at(body.find(|c| !is_in_word(c)).unwrap_or(body.len()));
            if word.starts_with(|c: char| !c.is_ascii_digit()) && !after.starts_with('(') {
                self.calls.push((NameHash::of(word), name));
            }
            return;
        }
        if rest.contains("<<") {
            self.direct[Effect::Launch as usize].push(name);
        }
        for before in rest.split('(').map(|part| part.trim_end_matches([' ', '\t'])) {
            let word = &before[before.trim_end_matches(is_in_word).len()..];
            if !word.is_empty() {
                self.calls.push((NameHash::of(word), name));
            }
        }
    }
}

/// The text up to the first line end that no backslash continues.
fn logical_line(text: &str) -> &str {
    let mut ends = memchr::memchr_iter(b'\n', text.as_bytes());
    let is_last = |&end: &usize| !text[..end].trim_end_matches([' ', '\t', '\r']).ends_with('\\');
    &text[..ends.find(is_last).unwrap_or(text.len())]
}
