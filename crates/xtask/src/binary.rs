//! Builds the `hiplint` binary for the tasks that run it.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use crate::tools;

/// The absolute path of `given`, or else of a binary built from this checkout in a Cargo `profile`.
pub fn given_or_built(given: Option<&Path>, profile: &str) -> Result<PathBuf> {
    if let Some(given) = given {
        return given.canonicalize().with_context(|| format!("cannot find {}", given.display()));
    }
    let mut cargo = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()));
    cargo.current_dir(crate::root()).args(["build", "--package", "hiplint", "--profile", profile]);
    tools::run(&mut cargo)?;
    // This program lies in the same target folder, wherever that was configured to be.
    let xtask = env::current_exe()?;
    let target = xtask.ancestors().nth(2).context("xtask is not in a target folder")?;
    let folder = if profile == "dev" { "debug" } else { profile };
    Ok(target.join(folder).join("hiplint").with_extension(env::consts::EXE_EXTENSION))
}
