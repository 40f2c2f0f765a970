//! What the suites that are written in JavaScript share.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;

use crate::{root, tools};

/// Installs the npm packages, unless they are newer than the lock file.
pub fn install_packages() -> Result<()> {
    let changed = |file: &str| fs::metadata(root().join(file)).and_then(|m| m.modified()).ok();
    if changed("node_modules/.package-lock.json") < changed("package-lock.json") {
        tools::run(Command::new("npm").current_dir(root()).args([
            "ci",
            "--no-audit",
            "--no-fund",
        ]))?;
    }
    Ok(())
}

/// The command that runs `tests/e2e/FILE` with Node's test runner. The test finds the binary in
/// `HIPLINT`, and gets a browser from `tests/e2e/browser.js`.
pub fn browser_test(file: &str, hiplint: &Path) -> Result<Command> {
    install_packages()?;
    let mut node = Command::new("node");
    node.current_dir(root().join("tests/e2e")).args(["--test", "--test-reporter=spec", file]);
    node.env("HIPLINT", hiplint).env("CHROMIUM", chromium()?);
    Ok(node)
}

fn chromium() -> Result<PathBuf> {
    if let Some(given) = std::env::var_os("CHROMIUM") {
        return Ok(given.into());
    }
    tools::apt(&["chromium"], &["chromium", "fonts-dejavu-core"])?;
    Ok(tools::output(Command::new("sh").args(["-c", "command -v chromium"]))?.trim().into())
}
