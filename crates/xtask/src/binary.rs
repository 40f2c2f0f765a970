//! Builds the `hiplint` binary for the tasks that run it.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result};

use crate::tools;

/// The absolute path of `given`, or else of a binary built from this checkout in a Cargo `profile`.
pub fn given_or_built(given: Option<&Path>, profile: &str) -> Result<PathBuf> {
    if let Some(given) = given {
        return given.canonicalize().with_context(|| format!("cannot find {}", given.display()));
    }
    tools::run(&mut build(crate::root(), profile))?;
    // This program lies in the same target folder, wherever that was configured to be.
    let xtask = env::current_exe()?;
    let target = xtask.ancestors().nth(2).context("xtask is not in a target folder")?;
    Ok(built(target, profile))
}

/// The binary of a git revision, built once from the crates that Cargo already has.
pub fn of_revision(revision: &str, profile: &str) -> Result<PathBuf> {
    let git = || {
        let mut git = Command::new("git");
        git.current_dir(crate::root());
        git
    };
    let verify = ["rev-parse", "--verify", "--end-of-options", &format!("{revision}^{{commit}}")];
    let commit = tools::output(git().args(verify))
        .with_context(|| format!("this repository has no revision `{revision}`"))?;
    let commit = commit.trim();
    let name = Path::new("hiplint").with_extension(env::consts::EXE_EXTENSION);
    let folder = tools::cached(&format!("hiplint-{commit}-{profile}"), |folder| {
        fs::create_dir_all(folder)?;
        let sources = tempfile::tempdir_in(folder)?;
        let (archive, target) = (sources.path().join("sources.tar"), sources.path().join("target"));
        tools::run(git().args(["archive", "--output"]).arg(&archive).arg(commit))?;
        tools::run(Command::new("tar").arg("-xf").arg(&archive).current_dir(&sources))?;
        // In a shared target folder, Cargo would take one checkout's crates for the other's.
        tools::run(build(sources.path(), profile).args(["--frozen", "--target-dir"]).arg(&target))?;
        Ok(fs::rename(built(&target, profile), folder.join(&name))?)
    })?;
    Ok(folder.join(name))
}

fn build(checkout: &Path, profile: &str) -> Command {
    let mut cargo = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()));
    cargo.current_dir(checkout).args(["build", "--package", "hiplint", "--profile", profile]);
    cargo
}

fn built(target: &Path, profile: &str) -> PathBuf {
    let folder = if profile == "dev" { "debug" } else { profile };
    target.join(folder).join("hiplint").with_extension(env::consts::EXE_EXTENSION)
}
