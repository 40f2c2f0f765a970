//! What can go wrong with a file.

use std::fmt;
use std::io;
use std::path::{Path, PathBuf};

use crate::paths;

/// A fault in one file or folder. It prints as `path:line: message`.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Error {
    pub path: PathBuf,
    /// Counted from 1.
    pub line: Option<usize>,
    pub message: String,
}

impl Error {
    pub fn new(path: &Path, message: impl Into<String>) -> Self {
        Self { path: path.to_owned(), line: None, message: message.into() }
    }

    pub fn io(path: &Path, error: &io::Error) -> Self {
        Self::new(path, describe(error))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let working_folder = std::env::current_dir().unwrap_or_default();
        let name = paths::within(&working_folder, &self.path).filter(|name| !name.is_empty());
        let name = name.unwrap_or_else(|| self.path.display().to_string());
        // A line end in a name would pass for the start of another message.
        f.write_str(&name.replace(['\n', '\r'], " "))?;
        if let Some(line) = self.line {
            write!(f, ":{line}")?;
        }
        write!(f, ": {}", self.message)
    }
}

impl std::error::Error for Error {}

/// The system's words, without the error number or the name of a temporary file.
pub(crate) fn describe(error: &io::Error) -> String {
    let text = error.to_string();
    text.split(" (os error").next().unwrap_or(&text).to_lowercase()
}
