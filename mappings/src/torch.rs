//! What PyTorch's translator does to an extension's sources when it builds them for ROCm.
//!
//! ```
//! use hiplint_mappings::{Version, torch};
//!
//! let name = "cudaErrorContextIsDestroyed";
//! assert_eq!(torch::translate(name, Version::new(2, 7)), None);
//! assert_eq!(torch::entries(name).next().unwrap().first, Version::new(2, 8));
//! ```

use crate::Version;
use crate::table::{Row, Table, table};

static ENTRIES: Table = table!("torch", 0);

/// The oldest release whose map was read. Older ones are taken to be like it.
pub const OLDEST: Version = Version::new(2, 4);
/// The newest release whose map was read. Newer ones are taken to be like it.
pub const NEWEST: Version = Version::new(2, 16);

/// One entry of PyTorch's map, over the releases that had it unchanged.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Entry {
    /// An identifier, a name with its scope (`cub::Sum`), a scope (`cub::`) or a header's path.
    pub cuda: &'static str,
    /// What it becomes. HIP need not declare this: ask [`crate::names::declared_by_hip`].
    pub hip: &'static str,
    pub first: Version,
    pub last: Version,
}

impl Entry {
    fn from_row(mut row: Row) -> Self {
        Self { cuda: row.text(), hip: row.text(), first: row.parsed(), last: row.parsed() }
    }

    /// Whether PyTorch `release` has this entry.
    pub fn is_in(&self, release: Version) -> bool {
        (self.first..=self.last).contains(&release.clamp(OLDEST, NEWEST))
    }
}

/// The entries for `cuda` in any release, oldest first.
pub fn entries(cuda: &str) -> impl Iterator<Item = Entry> {
    ENTRIES.get(cuda).map(Entry::from_row)
}

/// What PyTorch `release` turns `cuda` into, or `None` if it leaves it as written.
pub fn translate(cuda: &str, release: Version) -> Option<&'static str> {
    entries(cuda).find(|entry| entry.is_in(release)).map(|entry| entry.hip)
}

pub fn all() -> impl Iterator<Item = Entry> {
    ENTRIES.all().map(Entry::from_row)
}
