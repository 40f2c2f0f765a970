//! Folders that are full of CUDA's names, in a project that builds for AMD.
//!
//! One stray name in such a project is a fault. A whole folder of them is almost surely not built
//! for AMD, unless the build is known to compile it.

use std::sync::OnceLock;

use dashmap::DashMap;
use hiplint_project::{Certainty, File, FileId, FileKind, Route};
use hiplint_syntax::Span;

use crate::cuda_names;
use crate::cuda_names::Resolution;

/// With this many uses of names that fail on AMD, a folder is taken to be for CUDA.
const MANY_USES: usize = 10;

/// For each folder, its first file with such a name if it has many.
#[derive(Default)]
struct Folders(DashMap<String, Option<FileId>>);

#[derive(Default)]
struct CudaOnlyUses(OnceLock<Option<(Span, usize)>>);

/// Whether the project builds for AMD, and is not known to compile this file there.
fn is_in_doubt(file: File<'_>) -> bool {
    file.kind() == FileKind::Source
        && file.has_amd_build()
        && !file.settings().excludes(file.path())
        && file.certainty() < Certainty::Known
}

/// The first use of a name that would fail on AMD, and how many there are.
pub fn cuda_only_uses(file: File<'_>) -> Option<(Span, usize)> {
    *file.snapshot_table::<CudaOnlyUses>().0.get_or_init(|| {
        let fails = |symbol| match cuda_names::resolution(file, symbol) {
            Resolution::Fine | Resolution::TranslatedFrom(_) => false,
            // Other releases of hipify know more names.
            Resolution::Untranslated => file.route() != Route::Hipify,
            _ => true,
        };
        let uses = cuda_names::compiled_on_amd(file, &cuda_names::cuda_uses(file, &fails));
        uses.first().map(|(first, _)| (first.token.span(), uses.len()))
    })
}

/// If this file is in doubt and its folder is for CUDA, the first file there that shows it.
pub fn cuda_folder(file: File<'_>) -> Option<File<'_>> {
    let project = Some(file.project()).filter(|_| is_in_doubt(file))?;
    let known = project.snapshot_table::<Folders>().0.get(file.folder()).map(|first| *first);
    let first = known.unwrap_or_else(|| {
        let below = project.listing.below(file.folder()).map(|id| project.by_id(id));
        let files = below.filter(|other| other.folder() == file.folder() && is_in_doubt(*other));
        let (mut first, mut count) = (None, 0);
        let mut users = files.filter_map(|other| Some((other.id, cuda_only_uses(other)?.1)));
        let has_many = users.any(|(id, uses)| {
            (first, count) = (first.or(Some(id)), count + uses);
            count >= MANY_USES
        });
        let first = first.filter(|_| has_many);
        project.snapshot_table::<Folders>().0.insert(file.folder().to_owned(), first);
        first
    });
    first.map(|id| project.by_id(id))
}
