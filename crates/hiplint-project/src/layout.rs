//! What is remembered of how a project's files hang together.

use std::sync::OnceLock;

use hiplint_mappings::Version;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::build::name_map::NameMap;
use crate::presence::Depth;
use crate::{Builds, File, FileId, Presence, Switch, Verdict, routes};

/// Facts that depend only on the sources' directives, skims and marks, and on the build files.
/// They outlive edits to other text, so they hold no offsets into sources.
#[derive(Default)]
pub(crate) struct Layout {
    pub(crate) files: Box<[OnceLock<Box<FileLayout>>]>,
    pub(crate) includers: OnceLock<Vec<SmallVec<[FileId; 4]>>>,
    /// The files that name each one in a string.
    pub(crate) namers: OnceLock<FxHashMap<FileId, Vec<FileId>>>,
    pub(crate) torch: OnceLock<Version>,
}

#[derive(Default)]
pub(crate) struct FileLayout {
    /// For each include of the skim, the project's file that it names.
    pub(crate) includes: OnceLock<Vec<Option<FileId>>>,
    pub(crate) closure: OnceLock<Vec<FileId>>,
    pub(crate) own_scope: OnceLock<Vec<(FileId, Presence)>>,
    pub(crate) borrowed_scope: OnceLock<Vec<(FileId, Presence)>>,
    pub(crate) reach: OnceLock<Builds>,
    pub(crate) branches: [OnceLock<Vec<Presence>>; Depth::COUNT],
    pub(crate) shown_switches: OnceLock<Vec<(String, Switch)>>,
    pub(crate) route: OnceLock<Verdict>,
    /// The route that a file takes from those that include it or load it.
    pub(crate) lent_route: OnceLock<Option<Verdict>>,
    pub(crate) forced_includes: OnceLock<Vec<FileId>>,
    pub(crate) loads_hip: OnceLock<bool>,
    pub(crate) vendor_includes: OnceLock<routes::VendorIncludes>,
    pub(crate) cuda_backend: OnceLock<Option<Box<routes::Backends>>>,
    pub(crate) alias_count: OnceLock<usize>,
    pub(crate) map: OnceLock<Box<NameMap>>,
}

impl Layout {
    pub(crate) fn new(files: usize) -> Self {
        Self { files: (0..files).map(|_| OnceLock::new()).collect(), ..Self::default() }
    }
}

impl<'p> File<'p> {
    pub(crate) fn layout(self) -> &'p FileLayout {
        self.project().layout.files[self.id.index()].get_or_init(Box::default)
    }
}
