//! Writes changes to several files, all of them or none.
//!
//! Each new text is first written in full beside its file, and then renamed over it. So a full
//! disk or Ctrl-C changes nothing, and a killed process leaves each file old or new.

use std::collections::BTreeMap;
use std::fs::{self, OpenOptions, Permissions};
use std::io;
use std::path::{Path, PathBuf};

use hiplint_core::FileChange;
use tempfile::TempPath;

use crate::draft::draft;
use crate::error::describe;
use crate::sources::read_bytes;
use crate::{Decoded, Error, interrupts, links};

const CHANGED_MEANWHILE: &str = "it has changed since it was read";

/// Nothing touches the disk before [`Self::commit`].
#[derive(Debug, Default)]
pub struct Transaction {
    /// By real path, so that links stay links.
    files: BTreeMap<PathBuf, Contents>,
    /// New symbolic links, and where each leads.
    links: Vec<(PathBuf, PathBuf)>,
    /// Folders to create even if they stay empty.
    folders: Vec<PathBuf>,
    /// For new files and folders that should not get the usual ones.
    permissions: BTreeMap<PathBuf, Permissions>,
}

/// A file's bytes before and after a change. `None` where it does not exist.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Contents {
    pub old: Option<Vec<u8>>,
    pub new: Option<Vec<u8>>,
}

impl Contents {
    /// In the file's own encoding.
    pub fn of(file: &Path, change: &FileChange) -> Result<Self, Error> {
        let Some(before) = &change.before else {
            return Ok(Self { old: None, new: Some(change.after.as_bytes().to_vec()) });
        };
        let refuse = |reason: String| Error::new(file, reason);
        let old = read_bytes(file).map_err(refuse)?;
        let decoded = Decoded::new(&old).map_err(refuse)?;
        if *decoded.text != **before {
            return Err(Error::new(file, CHANGED_MEANWHILE));
        }
        let new = decoded.edited(&change.edits).map_err(refuse)?;
        Ok(Self { old: Some(old), new: Some(new) })
    }

    pub fn reversed(self) -> Self {
        Self { old: self.new, new: self.old }
    }
}

impl Transaction {
    /// Adds a change to the file at the absolute path `file`.
    pub fn change(&mut self, file: &Path, change: &FileChange) -> Result<(), Error> {
        self.add(file, Contents::of(file, change)?)
    }

    /// Adds a file that must not exist yet.
    pub fn create(&mut self, file: &Path, bytes: Vec<u8>) -> Result<(), Error> {
        self.add(file, Contents { old: None, new: Some(bytes) })
    }

    /// Adds a file whose present contents, if it has any, do not matter.
    pub fn overwrite(&mut self, file: &Path, bytes: Vec<u8>) -> Result<(), Error> {
        let old = file.exists().then(|| fs::read(file)).transpose();
        let old = old.map_err(|error| Error::io(file, &error))?;
        let file = if old.is_some() { file.to_owned() } else { links::real_path(file) };
        self.add(&file, Contents { old, new: Some(bytes) })
    }

    pub fn add(&mut self, file: &Path, contents: Contents) -> Result<(), Error> {
        let real = match contents.old {
            Some(_) => writable_target(file)?,
            None if file.symlink_metadata().is_ok() => {
                return Err(Error::new(file, "it would be created, but exists already"));
            }
            None => file.to_owned(),
        };
        if self.files.get(&real).is_some_and(|other| *other != contents) {
            return Err(Error::new(file, "it would be changed in two different ways"));
        }
        self.files.insert(real, contents);
        Ok(())
    }

    pub fn create_link(&mut self, link: &Path, target: PathBuf) {
        self.links.push((link.to_owned(), target));
    }

    pub fn create_folder(&mut self, folder: &Path) {
        self.folders.push(folder.to_owned());
    }

    /// For a file or folder that this transaction creates.
    pub fn set_permissions(&mut self, path: &Path, permissions: Permissions) {
        self.permissions.insert(path.to_owned(), permissions);
    }

    /// Ctrl-C stops it until the first file is replaced, and after that waits for its end.
    pub fn commit(self) -> Result<(), Error> {
        interrupts::hold_during(|| {
            let mut created = Vec::new();
            let result = self.write(&mut created);
            for path in created.iter().rev() {
                if result.is_err() {
                    drop(fs::remove_dir(path).or_else(|_| fs::remove_file(path)));
                } else if let Some(permissions) = self.permissions.get(path) {
                    // Last, since a folder may be read-only. Some file systems have no modes.
                    drop(fs::set_permissions(path, permissions.clone()));
                }
            }
            result
        })
    }

    /// `created` collects the new folders and links.
    fn write(&self, created: &mut Vec<PathBuf>) -> Result<(), Error> {
        for folder in &self.folders {
            create_folders(folder, created).map_err(|error| Error::io(folder, &error))?;
        }
        for (link, target) in &self.links {
            let made = create_parent(link, created).and_then(|()| links::create(link, target));
            made.map_err(|error| Error::io(link, &error))?;
            created.push(link.clone());
        }
        // A header comes before the files that include it and goes after them, in case of a kill.
        let mut files: Vec<_> = self.files.iter().collect();
        files.sort_by_key(|(_, Contents { old, new })| (new.is_none(), old.is_some()));
        let mut drafts = Vec::new();
        for &(file, contents) in &files {
            let draft = contents.new.as_ref().map(|bytes| {
                create_parent(file, created)?;
                draft(file, bytes, self.permissions.get(file))
            });
            drafts.push(draft.transpose().map_err(|error| Error::io(file, &error))?);
            if interrupts::is_pending() {
                return Err(Error::new(file, "the write was interrupted"));
            }
        }
        // Once before any file is touched, so that a stale change is never seen half made.
        for &(file, contents) in &files {
            is_as_read(file, contents).map_err(|reason| Error::new(file, reason))?;
        }
        for (done, (&(file, contents), draft)) in files.iter().zip(drafts).enumerate() {
            if let Err(mut reason) = put_in_place(draft, file, contents) {
                for &(file, contents) in files[..done].iter().rev() {
                    if let Err(error) = restore(file, contents) {
                        reason += &format!("; not restored: {}", Error::io(file, &error));
                    }
                }
                return Err(Error::new(file, reason));
            }
        }
        Ok(())
    }
}

/// A rename asks only for the folder's permission, so the file's own is asked for here.
fn writable_target(file: &Path) -> Result<PathBuf, Error> {
    let failed = |error: io::Error| Error::io(file, &error);
    if fs::metadata(file).map_err(failed)?.permissions().readonly() {
        return Err(Error::new(file, "it is read-only"));
    }
    OpenOptions::new().write(true).open(file).map_err(failed)?;
    dunce::canonicalize(file).map_err(failed)
}

fn create_parent(path: &Path, created: &mut Vec<PathBuf>) -> io::Result<()> {
    path.parent().map_or(Ok(()), |folder| create_folders(folder, created))
}

fn create_folders(folder: &Path, created: &mut Vec<PathBuf>) -> io::Result<()> {
    let missing: Vec<&Path> = folder.ancestors().take_while(|folder| !folder.exists()).collect();
    for folder in missing.into_iter().rev() {
        fs::create_dir(folder)?;
        created.push(folder.to_owned());
    }
    Ok(())
}

fn is_as_read(file: &Path, contents: &Contents) -> Result<(), String> {
    match &contents.old {
        Some(old) if fs::read(file).map_err(|error| describe(&error))? != *old => {
            Err(CHANGED_MEANWHILE.to_owned())
        }
        _ => Ok(()),
    }
}

fn put_in_place(draft: Option<TempPath>, file: &Path, contents: &Contents) -> Result<(), String> {
    is_as_read(file, contents)?;
    let done = match draft {
        Some(draft) if contents.old.is_some() => draft.persist(file).map_err(Into::into),
        Some(draft) => draft.persist_noclobber(file).map_err(Into::into),
        None => fs::remove_file(file),
    };
    done.map_err(|error| describe(&error))
}

fn restore(file: &Path, contents: &Contents) -> io::Result<()> {
    match &contents.old {
        Some(old) => Ok(draft(file, old, None)?.persist(file)?),
        None => fs::remove_file(file),
    }
}
