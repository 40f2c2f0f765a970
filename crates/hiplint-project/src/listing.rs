//! The paths of a project, and ways to look one up.

use std::hash::BuildHasher;
use std::sync::OnceLock;

use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use crate::paths::has_extension;
use crate::{FileKind, FilePath};

const HEADER_EXTENSIONS: [&str; 8] = ["h", "cuh", "hpp", "hh", "hxx", "hu", "inl", "inc"];

/// A name, hashed once to be looked up in many files. A match still has to be compared.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NameHash(u32);

impl NameHash {
    pub fn of(name: &str) -> Self {
        Self(FxBuildHasher.hash_one(name) as u32)
    }
}

/// A file's place in the sorted listing.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FileId(u32);

impl FileId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

pub struct Listing {
    paths: Vec<FilePath>,
    kinds: Vec<FileKind>,
    are_headers: Vec<bool>,
    by_path: FxHashMap<FilePath, FileId>,
    by_file_name: OnceLock<FxHashMap<NameHash, SmallVec<[FileId; 2]>>>,
}

impl Listing {
    /// `paths` are sorted.
    pub fn new(paths: Vec<FilePath>) -> Self {
        let by_path = paths.iter().cloned().zip((0..).map(FileId)).collect();
        // A file that was named outright is a source whatever it is called.
        let kinds = paths.iter().map(|p| FileKind::of(p).unwrap_or(FileKind::Source)).collect();
        let are_headers =
            paths.iter().map(|path| has_extension(path, &HEADER_EXTENSIONS)).collect();
        Self { paths, kinds, are_headers, by_path, by_file_name: OnceLock::new() }
    }

    pub fn paths(&self) -> &[FilePath] {
        &self.paths
    }

    pub fn path(&self, id: FileId) -> &FilePath {
        &self.paths[id.index()]
    }

    pub fn kind(&self, id: FileId) -> FileKind {
        self.kinds[id.index()]
    }

    pub fn is_header(&self, id: FileId) -> bool {
        self.are_headers[id.index()]
    }

    pub fn ids(&self) -> impl Iterator<Item = FileId> + use<> {
        (0..self.paths.len() as u32).map(FileId)
    }

    pub fn find(&self, path: &str) -> Option<FileId> {
        self.by_path.get(path).copied()
    }

    /// The files in `folder`, at any depth.
    pub fn below(&self, folder: &str) -> impl Iterator<Item = FileId> + use<> {
        let start = if folder.is_empty() { String::new() } else { format!("{folder}/") };
        let from = self.paths.partition_point(|path| **path < *start);
        let count = self.paths[from..].partition_point(|path| path.starts_with(&start));
        (from as u32..(from + count) as u32).map(FileId)
    }

    pub fn has_folder(&self, folder: &str) -> bool {
        self.below(folder).next().is_some()
    }

    /// The files whose paths end with these whole parts.
    pub fn ending_with(&self, suffix: &str) -> impl Iterator<Item = FileId> {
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
