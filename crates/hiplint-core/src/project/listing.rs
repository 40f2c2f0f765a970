//! The paths of a project, and ways to look one up.

use std::sync::OnceLock;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::NameHash;
use crate::{FileKind, FilePath};

const HEADER_EXTENSIONS: [&str; 8] = ["h", "cuh", "hpp", "hh", "hxx", "hu", "inl", "inc"];

pub(super) fn has_extension(path: &str, extensions: &[&str]) -> bool {
    let own = path.rsplit_once('.').map_or("", |(_, extension)| extension);
    extensions.iter().any(|extension| extension.eq_ignore_ascii_case(own))
}

/// A file's place in the sorted listing.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct FileId(u32);

impl FileId {
    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }
}

pub(crate) struct Listing {
    paths: Vec<FilePath>,
    kinds: Vec<FileKind>,
    are_headers: Vec<bool>,
    by_path: FxHashMap<FilePath, FileId>,
    by_file_name: OnceLock<FxHashMap<NameHash, SmallVec<[FileId; 2]>>>,
}

impl Listing {
    pub(super) fn new(paths: Vec<FilePath>) -> Self {
        let by_path = paths.iter().cloned().zip((0..).map(FileId)).collect();
        // A file that was named outright is a source whatever it is called.
        let kinds = paths.iter().map(|p| FileKind::of(p).unwrap_or(FileKind::Source)).collect();
        let are_headers =
            paths.iter().map(|path| has_extension(path, &HEADER_EXTENSIONS)).collect();
        Self { paths, kinds, are_headers, by_path, by_file_name: OnceLock::new() }
    }

    pub(super) fn paths(&self) -> &[FilePath] {
        &self.paths
    }

    pub(super) fn kind(&self, id: FileId) -> FileKind {
        self.kinds[id.index()]
    }

    pub(super) fn is_header(&self, id: FileId) -> bool {
        self.are_headers[id.index()]
    }

    pub(super) fn ids(&self) -> impl Iterator<Item = FileId> + use<> {
        (0..self.paths.len() as u32).map(FileId)
    }

    pub(crate) fn find(&self, path: &str) -> Option<FileId> {
        self.by_path.get(path).copied()
    }

    /// The files whose paths end with these whole parts.
    pub(crate) fn ending_with(&self, suffix: &str) -> impl Iterator<Item = FileId> {
        let file_name = |path: &str| NameHash::of(path.rsplit('/').next().unwrap_or(path));
        let by_file_name = self.by_file_name.get_or_init(|| {
            let mut map = FxHashMap::<_, SmallVec<_>>::default();
            for id in self.ids() {
                map.entry(file_name(&self.paths[id.index()])).or_default().push(id);
            }
            map
        });
        by_file_name.get(&file_name(suffix)).into_iter().flatten().copied().filter(move |id| {
            let folder = self.paths[id.index()].strip_suffix(suffix);
            folder.is_some_and(|folder| folder.is_empty() || folder.ends_with('/'))
        })
    }
}
