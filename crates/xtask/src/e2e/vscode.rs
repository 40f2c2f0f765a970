//! Packs the extension with the binary inside, and runs `tests/e2e/vscode*.test.js` on it.

use std::path::Path;
use std::process::Command;

use anyhow::Result;

use super::node;
use crate::{root, tools};

pub fn run(hiplint: &Path) -> Result<()> {
    let code_server = tools::conda("code-server-4.114", &["code-server=4.114.0"])?;
    node::install_packages()?;

    let folder = tempfile::tempdir()?;
    let vsix = folder.path().join("hiplint.vsix");
    let mut npm = Command::new("npm");
    npm.current_dir(root().join("editors/vscode")).args(["run", "package", "--"]);
    tools::output(npm.arg("--binary").arg(hiplint).arg("--out").arg(&vsix))?;

    ["vscode.test.js", "vscode-changes.test.js"].into_iter().try_for_each(|file| {
        let mut test = node::browser_test(file, hiplint)?;
        tools::run(test.env("CODE_SERVER", &code_server).env("VSIX", &vsix))
    })
}
