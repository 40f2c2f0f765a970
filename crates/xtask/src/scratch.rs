//! A throwaway copy of a project, on which to run the binary.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail};
use tempfile::TempDir;

pub struct Scratch<'a> {
    hiplint: &'a Path,
    folder: TempDir,
}

impl<'a> Scratch<'a> {
    pub fn empty(hiplint: &'a Path) -> Result<Self> {
        let scratch = Self { hiplint, folder: tempfile::tempdir()? };
        fs::create_dir(scratch.path().join(".git"))?;
        Ok(scratch)
    }

    /// A project that holds one file, or what is in one folder.
    pub fn of(hiplint: &'a Path, original: &Path) -> Result<Self> {
        let scratch = Self::empty(hiplint)?;
        let base = if original.is_dir() { original } else { original.parent().unwrap_or(original) };
        scratch.add(base, &files_below(original)?)?;
        Ok(scratch)
    }

    /// Copies files to the paths that they have below `base`.
    pub fn add(&self, base: &Path, files: &[PathBuf]) -> Result<()> {
        for file in files {
            let copy = self.path().join(file.strip_prefix(base)?);
            fs::create_dir_all(copy.parent().unwrap_or(&copy))?;
            // Not `fs::copy`, which would keep a file read-only.
            fs::write(copy, fs::read(file)?)?;
        }
        Ok(())
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    pub fn read(&self, file: impl AsRef<Path>) -> Result<String> {
        Ok(String::from_utf8_lossy(&fs::read(self.path().join(file))?).into_owned())
    }

    /// The files whose names end in a dot and one of these, from the root.
    pub fn files(&self, extensions: &[&str]) -> Result<Vec<PathBuf>> {
        let mut files = files_below(self.path())?;
        files.retain(|file| {
            extensions.iter().any(|wanted| file.extension() == Some(wanted.as_ref()))
        });
        files.iter().map(|file| Ok(file.strip_prefix(self.path())?.to_owned())).collect()
    }

    /// Returns whether hiplint exited 0, and all that it printed. An exit above 1 is an error.
    pub fn hiplint(&self, args: &[&str]) -> Result<(bool, String)> {
        let mut command = Command::new(self.hiplint);
        let output = command.current_dir(self.path()).args(args).stdin(Stdio::null()).output()?;
        let printed =
            String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        match output.status.code() {
            Some(code @ (0 | 1)) => Ok((code == 0, printed)),
            _ => bail!("`hiplint {}` failed ({})\n{printed}", args.join(" "), output.status),
        }
    }
}

/// What is in a folder, sorted, without git's own.
pub fn children(folder: &Path) -> Result<Vec<PathBuf>> {
    let entries =
        fs::read_dir(folder).with_context(|| format!("cannot list {}", folder.display()))?;
    let mut paths = entries.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    paths.retain(|path| !path.ends_with(".git"));
    paths.sort();
    Ok(paths)
}

/// The file itself, or the files in a folder at any depth.
pub fn files_below(path: &Path) -> Result<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let nested =
        children(path)?.iter().map(|child| files_below(child)).collect::<Result<Vec<_>>>()?;
    Ok(nested.concat())
}
