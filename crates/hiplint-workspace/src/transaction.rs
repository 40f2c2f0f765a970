//! Writes changes to several files, all of them or none.
//!
//! Each new text is first written in full beside its file, and then renamed over it. So a full
//! disk changes nothing, and a killed process leaves each file old or new.

use std::collections::BTreeMap;
use std::fs::{self, Metadata, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use hiplint_core::FileChange;
use tempfile::TempPath;

use crate::error::describe;
use crate::sources::read_bytes;
use crate::{Decoded, Error};

const CHANGED_MEANWHILE: &str = "it has changed since it was read";

/// Nothing touches the disk before [`Self::commit`].
#[derive(Debug, Default)]
pub struct Transaction {
    /// By real path, so that links stay links.
    files: BTreeMap<PathBuf, Contents>,
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Contents {
    pub old: Option<Vec<u8>>,
    pub new: Vec<u8>,
}

/// What `file` would hold after a change, in its own encoding.
pub fn changed_bytes(file: &Path, change: &FileChange) -> Result<Vec<u8>, Error> {
    Ok(Contents::of(file, change)?.new)
}

impl Contents {
    pub(crate) fn of(file: &Path, change: &FileChange) -> Result<Self, Error> {
        let Some(before) = &change.before else {
            return Ok(Self { old: None, new: change.after.as_bytes().to_vec() });
        };
        let refuse = |reason: String| Error::new(file, reason);
        let old = read_bytes(file).map_err(refuse)?;
        let decoded = Decoded::new(&old).map_err(refuse)?;
        if *decoded.text != **before {
            return Err(Error::new(file, CHANGED_MEANWHILE));
        }
        let new = decoded.edited(&change.edits).map_err(refuse)?;
        Ok(Self { old: Some(old), new })
    }
}

impl Transaction {
    /// Adds a change to the file at the absolute path `file`.
    pub fn change(&mut self, file: &Path, change: &FileChange) -> Result<(), Error> {
        self.add(file, Contents::of(file, change)?)
    }

    /// Adds a file that must not exist yet.
    pub fn create(&mut self, file: &Path, bytes: Vec<u8>) -> Result<(), Error> {
        self.add(file, Contents { old: None, new: bytes })
    }

    /// Adds a file whose present contents, if it has any, do not matter.
    pub fn overwrite(&mut self, file: &Path, bytes: Vec<u8>) -> Result<(), Error> {
        let old = file.exists().then(|| read_bytes(file)).transpose();
        self.add(file, Contents { old: old.map_err(|why| Error::new(file, why))?, new: bytes })
    }

    fn add(&mut self, file: &Path, contents: Contents) -> Result<(), Error> {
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

    pub fn commit(self) -> Result<(), Error> {
        let mut new_folders = Vec::new();
        let result = self.write(&mut new_folders);
        if result.is_err() {
            new_folders.iter().rev().for_each(|folder| drop(fs::remove_dir(folder)));
        }
        result
    }

    fn write(&self, new_folders: &mut Vec<PathBuf>) -> Result<(), Error> {
        let mut drafts = Vec::new();
        for (file, contents) in &self.files {
            let draft = create_folders(file, new_folders).and_then(|()| draft(file, &contents.new));
            drafts.push(draft.map_err(|error| Error::io(file, &error))?);
        }
        for (done, ((file, contents), draft)) in self.files.iter().zip(drafts).enumerate() {
            if let Err(mut reason) = put_in_place(draft, file, contents) {
                for (file, contents) in self.files.iter().take(done) {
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

fn create_folders(file: &Path, created: &mut Vec<PathBuf>) -> io::Result<()> {
    let missing: Vec<&Path> = file.ancestors().skip(1).take_while(|f| !f.exists()).collect();
    for folder in missing.into_iter().rev() {
        fs::create_dir(folder)?;
        created.push(folder.to_owned());
    }
    Ok(())
}

/// Writes `bytes` beside `file`, with its permissions. The draft is deleted when it is dropped.
fn draft(file: &Path, bytes: &[u8]) -> io::Result<TempPath> {
    // Opened the plain way, a new file gets the permissions that the user's umask gives.
    let create = |path: &Path| OpenOptions::new().write(true).create_new(true).open(path);
    let mut builder = tempfile::Builder::new();
    builder.prefix(".hiplint-").suffix(".tmp");
    let (mut handle, path) = builder.make_in(file.parent().unwrap_or(file), create)?.into_parts();
    if let Ok(metadata) = fs::metadata(file) {
        keep_owner(&handle, &metadata);
        handle.set_permissions(metadata.permissions())?;
    }
    handle.write_all(bytes)?;
    handle.sync_all()?;
    Ok(path)
}

/// Only root may give a file away, and that is who needs to: in a container, on a user's files.
#[cfg(unix)]
fn keep_owner(draft: &fs::File, original: &Metadata) {
    use std::os::unix::fs::{MetadataExt, fchown};
    let _ = fchown(draft, Some(original.uid()), None);
    let _ = fchown(draft, None, Some(original.gid()));
}

#[cfg(not(unix))]
fn keep_owner(_: &fs::File, _: &Metadata) {}

fn put_in_place(draft: TempPath, file: &Path, contents: &Contents) -> Result<(), String> {
    let renamed = match &contents.old {
        None => draft.persist_noclobber(file),
        Some(old) if read_bytes(file)? == *old => draft.persist(file),
        Some(_) => return Err(CHANGED_MEANWHILE.to_owned()),
    };
    renamed.map_err(|failure| describe(&failure.error))
}

fn restore(file: &Path, contents: &Contents) -> io::Result<()> {
    match &contents.old {
        Some(old) => Ok(draft(file, old)?.persist(file)?),
        None => fs::remove_file(file),
    }
}
