//! One build as a whole, for whoever edits it.

use super::model::Compiler;
use super::outline::Branch;
use super::roots::Root;
use super::{Builds, Place, System};
use crate::{FileId, FilePath};

#[derive(Clone, Copy)]
pub struct Overview<'b>(&'b Root);

impl Builds {
    pub fn overviews(&self) -> impl Iterator<Item = Overview<'_>> {
        self.roots.iter().map(Overview)
    }
}

impl<'b> Overview<'b> {
    /// The file that leads it.
    pub fn path(self) -> &'b FilePath {
        &self.0.path
    }

    pub fn system(self) -> System {
        self.0.system
    }

    pub fn files(self) -> &'b [FilePath] {
        &self.0.files
    }

    pub fn is_for_amd(self) -> bool {
        self.0.for_amd.is_some()
    }

    pub fn is_torch_extension(self) -> bool {
        self.0.nvidia.extension.is_some() || self.0.amd.extension.is_some()
    }

    /// Whether it runs a translator, so that the HIP compiler gets copies.
    pub fn translates(self) -> bool {
        self.0.amd.translation.is_some()
    }

    /// Where it gives up on a machine with ROCm and no CUDA.
    pub fn failure(self) -> Option<&'b Place> {
        self.0.amd.failure.as_ref()
    }

    /// Where it hands the HIP compiler flags that only nvcc takes.
    pub fn refused_flags(self) -> Option<&'b Place> {
        self.0.amd.refused_flags.as_ref()
    }

    /// Whether some of it could not be followed.
    pub fn unfollowed(self) -> Option<&'b Place> {
        self.0.nvidia.unfollowed.first().map(|(_, place)| place)
    }

    /// What it compiles for either vendor, sorted, each with the statement that does so.
    pub fn sources(self) -> Vec<(FileId, &'b Place)> {
        let entries = self.0.amd.sources.iter().chain(&self.0.nvidia.sources);
        let mut sources: Vec<_> = entries.map(|(&id, entry)| (id, &entry.site.place)).collect();
        sources.sort_by_key(|&(id, _)| id);
        sources.dedup_by_key(|&mut (id, _)| id);
        sources
    }

    pub fn compiles_for_amd(self, id: FileId) -> bool {
        self.0.amd.sources.contains_key(&id)
    }

    pub fn compiles_as_hip(self, id: FileId) -> bool {
        self.0.amd.sources.get(&id).is_some_and(|entry| entry.compiler >= Compiler::Torch)
    }

    /// The folder and the sources of each target of the build for NVIDIA.
    pub fn targets(self) -> impl Iterator<Item = (&'b str, &'b [FileId])> {
        self.0.nvidia.targets.iter().map(|target| (&*target.folder, &*target.sources))
    }

    /// Whether a build for AMD may take all of these branches of a file.
    pub fn amd_may_take(self, path: &FilePath, branches: &[Branch]) -> bool {
        branches.iter().all(|&Branch { line, is_else }| {
            let taken = self.0.amd.branches.get(&(Place { path: path.clone(), line }, is_else));
            taken.is_some_and(|when| when.is_possible())
        })
    }
}
