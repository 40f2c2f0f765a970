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
pub mod errors;
mod includes;
mod launch_macros;
mod macros;
pub mod names;
mod routes;
mod scope;
mod scripts;
mod sides;
mod sizes;
mod switches;
mod translator_map;
mod uses;
pub mod warp;

use std::sync::OnceLock;

use hiplint_mappings::Version;
use smallvec::SmallVec;

pub use self::assembly::Assembly;
pub use self::builds::{Build, Builds, Presence};
pub use self::calls::Callers;
pub use self::launch_macros::KernelParameter;
pub(crate) use self::macros::Macros;
pub use self::routes::Unreached;
pub use self::scope::{Definition, Definitions};
pub use self::sides::Side;
pub use self::switches::Switch;
use crate::File;
use crate::project::{FileId, NameHash};

/// Facts that depend only on the sources' directives and on the build files. They outlive edits
/// to other text, so they hold no offsets into sources.
#[derive(Default)]
pub(crate) struct Layout {
    files: Box<[OnceLock<Box<FileLayout>>]>,
    includers: OnceLock<Vec<SmallVec<[FileId; 4]>>>,
    shelf: OnceLock<scripts::Shelf>,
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
    route: OnceLock<routes::Verdict>,
    /// The route that a header takes from its includers.
    lent_route: OnceLock<Option<routes::Verdict>>,
    vendor_includes: OnceLock<routes::VendorIncludes>,
    cuda_backend: OnceLock<Option<Box<backends::Backends>>>,
    is_surely_built: OnceLock<bool>,
    alias_count: OnceLock<usize>,
    script: OnceLock<Box<scripts::Script>>,
    map: OnceLock<Box<translator_map::Map>>,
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
