//! Where a project starts.

use std::path::{Path, PathBuf};

use crate::config;

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Root {
    /// Everything in this folder belongs to the project.
    Folder(PathBuf),
    /// Files that no project holds. They have only their includes.
    LoneFiles(Vec<PathBuf>),
}

impl Root {
    /// The project of a file or folder, which need not exist. `path` is absolute.
    ///
    /// `fallback` is the folder that the user gave or opened. It counts if it holds `path` and
    /// nothing above `path` marks a project.
    pub fn find(path: &Path, fallback: Option<&Path>) -> Self {
        let given = fallback.filter(|folder| path.starts_with(folder));
        match Self::marked(path).or(given).or_else(|| path.is_dir().then_some(path)) {
            Some(folder) => Self::Folder(folder.to_owned()),
            None => Self::LoneFiles(vec![path.to_owned()]),
        }
    }

    /// The nearest folder with settings, or else with `.git`.
    pub(crate) fn marked(path: &Path) -> Option<&Path> {
        let configured = path.ancestors().find(|folder| config::file_in(folder).is_some());
        configured.or_else(|| repository_of(path))
    }
}

/// The nearest folder with `.git`, from `path` up.
pub fn repository_of(path: &Path) -> Option<&Path> {
    path.ancestors().find(|folder| folder.join(".git").exists())
}
