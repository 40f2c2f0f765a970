//! Keeps the look-ups that led to others, by the token that was looked up.

use dashmap::DashMap;
use hiplint_project::{Definition, Definitions, File, FileId, Presence};
use hiplint_syntax::Token;
use rustc_hash::FxBuildHasher;

struct Entry {
    found: Box<[(FileId, u32, Presence)]>,
    /// The steps that it took. They are charged again, so that no answer depends on an earlier one.
    steps: u32,
}

/// For one checked file, by the file and offset of a name.
struct Table(DashMap<(FileId, u32), Entry, FxBuildHasher>);

impl Default for Table {
    fn default() -> Self {
        Self(DashMap::with_hasher_and_shard_amount(FxBuildHasher, 2))
    }
}

pub(super) fn get<'p>(file: File<'p>, name: Token<'p>) -> Option<(Definitions<'p>, u32)> {
    let entry = file.snapshot_table::<Table>().0.get(&(file.of(name).id, name.span().start))?;
    let definition = |&(id, index, presence): &(FileId, u32, Presence)| Definition {
        item: file.project().by_id(id).syntax().item(index as usize),
        presence,
    };
    Some((entry.found.iter().map(definition).collect(), entry.steps))
}

pub(super) fn insert<'p>(file: File<'p>, name: Token<'p>, found: &Definitions<'p>, steps: u32) {
    let found = found.iter().map(|it| (file.of(it.item).id, it.item.index() as u32, it.presence));
    let entry = Entry { found: found.collect(), steps };
    file.snapshot_table::<Table>().0.insert((file.of(name).id, name.span().start), entry);
}
