//! Folders that are full of CUDA's names, in a project that builds for AMD.
//!
//! One stray name in such a project is a fault. A whole folder of them is almost surely not built
//! for AMD, unless the build is known to compile it.

use dashmap::DashMap;

use super::names::Fate;
use crate::project::FileId;
use crate::{Certainty, File, FileKind, Route, Span};

/// With this many uses of names that fail on AMD, a folder is taken to be for CUDA.
const MANY_USES: usize = 10;

/// For each folder, its first file with such a name if it has many.
pub(crate) type FolderFacts = DashMap<String, Option<FileId>>;

impl File<'_> {
    /// Whether the project builds for AMD, and is not known to compile this file there.
    fn is_in_doubt(self) -> bool {
        self.kind() == FileKind::Source
            && self.has_amd_build()
            && !self.settings().excludes(self.path())
            && self.certainty() < Certainty::Known
    }

    /// The first use of a name that would fail on AMD, and how many there are.
    pub(crate) fn cuda_only_uses(self) -> Option<(Span, usize)> {
        *self.snapshot_facts().cuda_only_uses.get_or_init(|| {
            let fails = |symbol| match self.fate(symbol) {
                Fate::Fine | Fate::TranslatedFrom(_) => false,
                // Other releases of hipify know more names.
                Fate::Untranslated => self.route() != Route::Hipify,
                _ => true,
            };
            let uses = self.compiled_on_amd(&self.cuda_uses(&fails));
            uses.first().map(|(first, _)| (first.token.span(), uses.len()))
        })
    }

    /// If this file is in doubt and its folder is for CUDA, the first file there that shows it.
    pub(crate) fn cuda_folder(self) -> Option<Self> {
        let project = Some(self.project()).filter(|_| self.is_in_doubt())?;
        let known = project.folder_facts.get(self.folder()).map(|first| *first);
        let first = known.unwrap_or_else(|| {
            let below = project.listing.below(self.folder()).map(|id| project.by_id(id));
            let files = below.filter(|file| file.folder() == self.folder() && file.is_in_doubt());
            let (mut first, mut count) = (None, 0);
            let mut users = files.filter_map(|file| Some((file.id, file.cuda_only_uses()?.1)));
            let has_many = users.any(|(id, uses)| {
                (first, count) = (first.or(Some(id)), count + uses);
                count >= MANY_USES
            });
            let first = first.filter(|_| has_many);
            project.folder_facts.insert(self.folder().to_owned(), first);
            first
        });
        first.map(|id| project.by_id(id))
    }
}
