//! Runs `tests/e2e/neovim.lua` in each release series of Neovim that the plugin supports.

use std::env;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};

use crate::{root, tools};

const VERSIONS: [&str; 2] = ["0.11.7", "0.12.2"];

pub fn run(hiplint: &Path) -> Result<()> {
    // The plugin looks for the server on the `PATH`, as it does for a user.
    let folder = hiplint.parent().context("the binary has no folder")?.to_owned();
    let inherited = env::var_os("PATH").unwrap_or_default();
    let path = env::join_paths([folder].into_iter().chain(env::split_paths(&inherited)))?;
    for version in VERSIONS {
        let prefix = tools::conda(&format!("nvim-{version}"), &[&format!("nvim={version}")])?;
        let home = tempfile::tempdir()?;
        let mut nvim = Command::new(prefix.join("bin/nvim"));
        nvim.args(["--clean", "--headless", "-n", "-l", "tests/e2e/neovim.lua"]);
        tools::run(nvim.current_dir(root()).env("PATH", &path).env("XDG_STATE_HOME", home.path()))?;
    }
    Ok(())
}
