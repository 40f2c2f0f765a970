//! A file that a command's output goes to.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use hiplint_core::FileKind;
use hiplint_workspace::{Error, Transaction, links};

/// `hiplint check -o a.cu` is a slip that would cost the user a file.
pub fn refuse_source(output: &Path) -> Result<()> {
    let is_input = |path: &Path| path.file_name().and_then(|n| FileKind::of(n.to_str()?)).is_some();
    let is_input = is_input(output) || is_input(&links::real_path(&absolute(output)?));
    ensure!(!is_input, "will not write output to {}, a source or build file", output.display());
    Ok(())
}

/// Replaces the file whole or not at all, and creates the folders above it.
pub fn write(file: &Path, bytes: Vec<u8>) -> Result<()> {
    let file = &absolute(file)?;
    if is_stream(file) {
        return fs::write(file, bytes)
            .with_context(|| format!("cannot write to {}", file.display()));
    }
    let mut transaction = Transaction::default();
    let staged = transaction.overwrite(file, bytes);
    staged.and_then(|()| transaction.commit()).context("no output was written")
}

fn absolute(file: &Path) -> Result<PathBuf, Error> {
    std::path::absolute(file).map_err(|error| Error::io(file, &error))
}

/// A device, a pipe or an open descriptor is written to, since a rename would remove it.
fn is_stream(file: &Path) -> bool {
    ["/dev/stdout", "/dev/stderr", "/dev/fd", "/proc"].iter().any(|name| file.starts_with(name))
        || file.metadata().is_ok_and(|metadata| !metadata.is_file())
}
