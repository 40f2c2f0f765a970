//! What rules ask about a project. Most questions are methods of [`File`].
//!
//! A question about a handle is put to the file that is being checked, wherever the handle is:
//! that file's includes fill in what a header does not include itself.

mod arguments;
mod assembly;
mod backends;
mod branches;
mod builds;
mod calls;
mod constants;
mod cuda_folders;
pub mod errors;
mod includes;
mod launch_macros;
mod macros;
pub mod names;
mod routes;
mod scope;
mod sides;
mod sizes;
mod switches;
mod translator_map;
mod uses;
pub mod warp;

use std::sync::OnceLock;

use hiplint_mappings::Version;
use hiplint_project::build::name_map::NameMap;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

pub use self::assembly::Assembly;
pub use self::builds::{Build, Builds, Presence};
pub use self::calls::Callers;
pub(crate) use self::cuda_folders::FolderFacts;
pub use self::launch_macros::KernelParameter;
pub(crate) use self::macros::Macros;
pub use self::routes::Unreached;
pub use self::scope::{Definition, Definitions};
pub use self::sides::Side;
pub use self::switches::Switch;
use crate::project::{FileId, NameHash};
use crate::{File, Verdict};

/// Facts that depend only on the sources' directives and on the build files. They outlive edits
/// to other text, so they hold no offsets into sources.
#[derive(Default)]
pub(crate) struct Layout {
    files: Box<[OnceLock<Box<FileLayout>>]>,
    includers: OnceLock<Vec<SmallVec<[FileId; 4]>>>,
    /// The files that name each one in a string.
    namers: OnceLock<FxHashMap<FileId, Vec<FileId>>>,
    torch: OnceLock<Version>,
}

#[derive(Default)]
struct FileLayout {
    /// For each include of the skim, the project's file that it names.
    includes: OnceLock<Vec<Option<FileId>>>,
    closure: OnceLock<Vec<FileId>>,
    own_scope: OnceLock<Vec<(FileId, Presence)>>,
    borrowed_scope: OnceLock<Vec<(FileId, Presence)>>,
    reach: OnceLock<Builds>,
    branches: [OnceLock<Vec<Presence>>; branches::Depth::COUNT],
    shown_switches: OnceLock<Vec<(String, Switch)>>,
    route: OnceLock<Verdict>,
    /// The route that a file takes from those that include it or load it.
    lent_route: OnceLock<Option<Verdict>>,
    forced_includes: OnceLock<Vec<FileId>>,
    loads_hip: OnceLock<bool>,
    vendor_includes: OnceLock<routes::VendorIncludes>,
    cuda_backend: OnceLock<Option<Box<backends::Backends>>>,
    alias_count: OnceLock<usize>,
    map: OnceLock<Box<NameMap>>,
}

/// Facts that follow from one file's text alone.
#[derive(Default)]
pub(crate) struct TextFacts {
    pub(crate) preamble_end: OnceLock<Option<crate::Span>>,
    width_candidates: OnceLock<Vec<u32>>,
    lane_names: OnceLock<Vec<NameHash>>,
    selectors: OnceLock<Vec<u32>>,
}

/// Facts about one file that any change to the project may outdate.
#[derive(Default)]
pub(crate) struct SnapshotFacts {
    cuda_only_uses: OnceLock<Option<(crate::Span, usize)>>,
    dropped_arguments: OnceLock<arguments::DroppedArguments>,
}

impl Layout {
    pub(crate) fn new(files: usize) -> Self {
        Self { files: (0..files).map(|_| OnceLock::new()).collect(), ..Self::default() }
    }
}

impl<'p> File<'p> {
    fn layout(self) -> &'p FileLayout {
        self.project().layout.files[self.id.index()].get_or_init(Box::default)
    }
}
