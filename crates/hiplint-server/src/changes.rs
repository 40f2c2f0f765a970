//! Changes that the server writes to the disk itself, once the user has seen them.
//!
//! An editor's own edit across files can leave some of them unsaved, and saves a file that it
//! decoded wrongly with other bytes. A [`Transaction`] does neither, and can be reversed.

use std::collections::HashMap;
use std::fs;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::SystemTime;

use hiplint_workspace::{Contents, Transaction};

use crate::threads::lock;

pub type Change = Vec<(PathBuf, Contents)>;

#[derive(Default)]
pub struct Changes(Mutex<Kept>);

#[derive(Default)]
struct Kept {
    /// Only the newest preview can be applied.
    prepared: Option<(String, Arc<Change>)>,
    /// Those that have been written, for undo and redo.
    written: HashMap<String, Arc<Change>>,
}

impl Changes {
    /// Returns its id, which no other run of the server gives out.
    pub fn keep(&self, change: Change) -> String {
        let mut kept = lock(&self.0);
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos();
        let id = format!("{now}-{}", kept.written.len());
        kept.prepared = Some((id.clone(), change.into()));
        id
    }

    /// Writes all of a change's files or none, and returns their paths.
    pub fn write(&self, id: &str, undo: bool) -> Result<Vec<PathBuf>, String> {
        let mut kept = lock(&self.0);
        let prepared = kept.prepared.as_ref().filter(|(own, _)| own == id).map(|(_, it)| it);
        let change = prepared.or(kept.written.get(id)).cloned();
        let change = change.ok_or("a newer preview or a restart has replaced this change")?;
        let mut transaction = Transaction::default();
        let staged = change.iter().try_for_each(|(file, contents)| {
            let contents = if undo { contents.clone().reversed() } else { contents.clone() };
            // The editor may have saved its own undo already.
            let is_done = fs::read(file).ok() == contents.new;
            if is_done { Ok(()) } else { transaction.add(file, contents) }
        });
        staged.and_then(|()| transaction.commit()).map_err(|error| error.to_string())?;
        kept.written.insert(id.to_owned(), change.clone());
        Ok(change.iter().map(|(file, _)| file.clone()).collect())
    }
}
