//! Tests on real folders.
#![allow(clippy::unwrap_used)]

mod encodings;
mod selecting;
mod settings;
mod writing;

use std::fs;
use std::path::PathBuf;

use hiplint_core::{FileChange, Span};
use hiplint_workspace::Decoded;

struct Folder(tempfile::TempDir);

impl Folder {
    fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        for (name, text) in files {
            folder.write(name, text);
        }
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        hiplint_workspace::paths::absolute(self.0.path(), name.as_ref())
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), bytes).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }
}

/// The change that replaces each `from` in a file's bytes.
fn replacing(bytes: &[u8], from: &str, to: &str) -> FileChange {
    let before = Decoded::new(bytes).unwrap().text;
    let spans = before.match_indices(from).map(|(at, _)| Span::from(at..at + from.len()));
    FileChange {
        path: "a.cu".into(),
        edits: spans.map(|span| (span, to.to_owned())).collect(),
        after: before.replace(from, to).into(),
        before: Some(before.into()),
    }
}
