//! The files of a PyTorch extension that its translator passes over.

use crate::build::Extension;
use crate::paths::{is_within, joined};
use crate::{File, Route};

/// Why PyTorch's translator never reaches a file.
#[derive(Debug, Clone, Copy)]
pub enum Unreached<'p> {
    Extension,
    /// It lies outside the folder of this `setup.py`.
    OutsideBuildFolder(File<'p>),
    /// It is neither beside its includer nor in the `include_dirs` of this `setup.py`.
    NotInIncludeDirs(File<'p>),
}

impl<'p> File<'p> {
    pub fn unreached_by_torch(self) -> Option<Unreached<'p>> {
        if !self.is_header() || self.route() != Route::Torch {
            return None;
        }
        let setups: Option<Vec<_>> = self
            .including_sources(super::headers::not_fenced)
            .filter(|source| source.own_route() == Route::Torch)
            .take(8)
            .map(|source| self.project().builds().plain_extension(source.id))
            .map(|own| own.map(|(setup, extension)| (self.project().by_id(setup), extension)))
            .collect();
        let setups = setups?;
        let &(setup, _) = setups.first()?;
        if !self.has_extension(&["h", "cuh", "hpp"]) {
            Some(Unreached::Extension)
        } else if setups.iter().any(|(setup, own)| own.place.path != *setup.path()) {
            None
        } else if !setups.iter().any(|(setup, _)| is_within(self.folder(), setup.folder())) {
            Some(Unreached::OutsideBuildFolder(setup))
        } else {
            let is_found =
                setups.iter().any(|&(setup, own)| self.is_found_by_translator(setup, own));
            (!is_found).then_some(Unreached::NotInIncludeDirs(setup))
        }
    }

    fn is_found_by_translator(self, setup: Self, extension: &Extension) -> bool {
        let Some(include_dirs) = &extension.include_dirs else { return true };
        self.includers().any(|includer| {
            let mut includes = includer.includes().filter(|&(_, header)| header == Some(self));
            includes.any(|(include, _)| {
                let beside = include.is_quoted.then_some(includer.folder());
                let mut folders = include_dirs.iter().map(String::as_str).chain(beside);
                let name = includer.header_name(include);
                // With no flag to find it by, the build has a way that we cannot see.
                folders.any(|folder| joined(folder, name).as_deref() == Some(&**self.path()))
                    || !setup.text().contains("-I")
            })
        })
    }
}
