//! `--out`: a ported copy of the given files and folders, with the headers that they include.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use hiplint_core::{FileChange, FilePath, Project};
use hiplint_workspace::{DiskSources, Error, Transaction, changed_bytes, files_below};

use crate::projects::OpenProject;

pub struct Copy {
    pub folder: PathBuf,
    given: Vec<PathBuf>,
}

impl Copy {
    pub fn new(folder: PathBuf, given: Vec<PathBuf>) -> Result<Self> {
        let real = |path: &Path| path.canonicalize().unwrap_or_else(|_| path.to_owned());
        let name = folder.display();
        ensure!(folder.is_dir() || !folder.exists(), "{name} is not a folder");
        ensure!(
            !given.iter().any(|path| real(path).starts_with(real(&folder))),
            "{name} holds the originals: use --write to port them in place"
        );
        Ok(Self { folder, given })
    }

    /// An earlier copy may lie inside the project, and is no part of it.
    pub fn hide_from(&self, open: &mut OpenProject) {
        let OpenProject { workspace, project, paths } = open;
        let is_original = |path: &FilePath| !workspace.absolute(path).starts_with(&self.folder);
        paths.retain(is_original);
        let originals = project.paths().iter().filter(|path| is_original(path)).cloned().collect();
        let sources = DiskSources::new(workspace.folder.clone(), originals);
        *project = Project::new(Arc::new(sources), workspace.settings.clone());
    }

    /// For a path in the copy, its place among the originals.
    pub fn original_of(&self, path: PathBuf) -> PathBuf {
        match path.strip_prefix(&self.folder) {
            Ok(below) => self.base(std::iter::empty()).join(below),
            Err(_) => path,
        }
    }

    /// The deepest folder that holds the given paths and these files.
    fn base<'a>(&self, files: impl Iterator<Item = &'a PathBuf>) -> PathBuf {
        let folder_of = |path: &PathBuf| match path.parent() {
            Some(parent) if !path.is_dir() => parent.to_owned(),
            _ => path.clone(),
        };
        let common = |a: PathBuf, b: PathBuf| {
            a.ancestors().find(|a| b.starts_with(a)).unwrap_or(&a).to_owned()
        };
        self.given
            .iter()
            .map(folder_of)
            .chain(files.map(folder_of))
            .reduce(common)
            .unwrap_or_default()
    }

    /// Writes all of the copy or none of it, and returns the folder that it mirrors.
    pub fn write(
        &self,
        projects: &[OpenProject],
        changes: &[(&OpenProject, &FileChange)],
    ) -> Result<PathBuf> {
        let mut files: BTreeMap<PathBuf, Option<&FileChange>> = BTreeMap::new();
        for path in &self.given {
            files.extend(files_below(path)?.into_iter().map(|file| (file, None)));
        }
        for open in projects {
            let sources = open.source_paths().filter_map(|path| open.project.file(path));
            let needed = sources.flat_map(|source| source.closure());
            files.extend(needed.map(|file| (open.workspace.absolute(file.path()), None)));
        }
        files.retain(|file, _| !file.starts_with(&self.folder));
        files.extend(
            changes
                .iter()
                .map(|&(open, change)| (open.workspace.absolute(&change.path), Some(change))),
        );

        let base = self.base(files.keys());
        let (mut transaction, mut created) = (Transaction::default(), Vec::new());
        for (file, change) in &files {
            let bytes = match change {
                Some(change) => changed_bytes(file, change)?,
                None => fs::read(file).map_err(|error| Error::io(file, &error))?,
            };
            let target = self.folder.join(file.strip_prefix(&base)?);
            if fs::read(&target).is_ok_and(|present| present == bytes) {
                continue;
            }
            ensure!(
                !target.exists(),
                "no file was written: {} exists and differs from the port. Remove it, or choose another folder",
                target.display()
            );
            transaction.create(&target, bytes)?;
            created.push((file, target));
        }
        transaction.commit().context("no file was written")?;
        for (file, target) in created {
            // Scripts stay executable. A copy of a read-only file is for editing.
            if let Some(permissions) =
                fs::metadata(file).ok().map(|m| m.permissions()).filter(|p| !p.readonly())
            {
                fs::set_permissions(&target, permissions)
                    .map_err(|error| Error::io(&target, &error))?;
            }
        }
        Ok(base)
    }
}
