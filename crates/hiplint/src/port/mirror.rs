//! Reproduces files, folders and links in another folder, with their modes and a port's changes.

use std::collections::BTreeMap;
use std::fs;
use std::ops::Bound::{Excluded, Unbounded};
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use hiplint_core::FileChange;
use hiplint_workspace::links::real_path;
use hiplint_workspace::{Contents, Error, Transaction, paths};

/// What to copy, by absolute path, and the change to make on the way.
pub type Originals<'a> = BTreeMap<PathBuf, Option<&'a FileChange>>;

pub struct Mirror<'a> {
    pub originals: &'a Originals<'a>,
    /// The paths that the user named.
    pub given: &'a [PathBuf],
    pub from: &'a Path,
    pub to: &'a Path,
}

enum Entry {
    File(Vec<u8>),
    Folder,
    Link(PathBuf),
}

impl Mirror<'_> {
    /// What an earlier run has left stays, and nothing else is replaced.
    pub fn write(&self) -> Result<()> {
        let mut transaction = Transaction::default();
        let real_copy = real_path(self.to);
        for (original, &change) in self.originals {
            let Some(entry) = self.entry(original, change)? else { continue };
            let copy = self.to.join(original.strip_prefix(self.from)?);
            let is_there = match &entry {
                Entry::File(bytes) => fs::read(&copy).is_ok_and(|present| present == *bytes),
                Entry::Folder => copy.is_dir(),
                Entry::Link(target) => copy.read_link().is_ok_and(|present| present == *target),
            };
            if is_there {
                continue;
            }
            let name = copy.display();
            ensure!(
                copy.symlink_metadata().is_err(),
                "{name} exists and differs from the port. Remove it, or choose another folder"
            );
            ensure!(
                real_path(&copy).starts_with(&real_copy),
                "a link leads {name} out of the copy"
            );
            match entry {
                Entry::File(bytes) => transaction.create(&copy, bytes)?,
                Entry::Folder => transaction.create_folder(&copy),
                Entry::Link(target) => {
                    transaction.create_link(&copy, target);
                    continue;
                }
            }
            if let Ok(metadata) = fs::metadata(original) {
                transaction.set_permissions(&copy, metadata.permissions());
            }
        }
        Ok(transaction.commit()?)
    }

    /// `None` for a pipe, a socket or a device.
    fn entry(&self, original: &Path, change: Option<&FileChange>) -> Result<Option<Entry>, Error> {
        if let Some(target) = self.link_target(original, change) {
            return Ok(Some(Entry::Link(target)));
        }
        Ok(match change {
            Some(change) => Contents::of(original, change)?.new.map(Entry::File),
            None if original.is_dir() => Some(Entry::Folder),
            None if original.is_file() => {
                Some(Entry::File(fs::read(original).map_err(|e| Error::io(original, &e))?))
            }
            None => None,
        })
    }

    /// Where the copy of a link leads. `None` if the copy gets the contents instead.
    fn link_target(&self, link: &Path, change: Option<&FileChange>) -> Option<PathBuf> {
        let written = link.read_link().ok()?;
        let mut later = self.originals.range::<Path, _>((Excluded(link), Unbounded));
        if later.next().is_some_and(|(next, _)| next.starts_with(link)) {
            return None;
        }
        let real = real_path(link);
        let inside = real.strip_prefix(real_path(self.from)).map(|below| self.from.join(below));
        let copied = inside.ok().and_then(|target| match self.originals.get(&target) {
            Some(its_change) if change.is_some() && its_change.is_none() => None,
            Some(_) => Some(target),
            None => self.given.contains(&target).then_some(target),
        });
        match copied {
            Some(target) => match paths::relative(link.parent()?, &target) {
                way if way.is_empty() => Some(".".into()),
                way => Some(way.trim_end_matches('/').into()),
            },
            // As a link, a file that is edited in the copy would change the original.
            None if link.is_file() => None,
            None if link.exists() => Some(real),
            None => Some(written),
        }
    }
}
