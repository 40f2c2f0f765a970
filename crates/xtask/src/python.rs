//! The Python programs that check packaging and output formats.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;

use crate::tools;

/// The `bin` folder of a virtual environment with `package`, which is written `name==version`.
pub fn programs_of(package: &str) -> Result<PathBuf> {
    let name = package.replace("==", "-");
    Ok(tools::cached(&name, |folder| install_into(folder, Path::new(package)))?.join("bin"))
}

/// Makes a virtual environment, and installs a requirement or a wheel into it.
pub fn install_into(folder: &Path, package: &Path) -> Result<()> {
    tools::output(Command::new("python3").args(["-m", "venv"]).arg(folder))?;
    tools::output(Command::new(folder.join("bin/pip")).arg("install").arg(package)).map(drop)
}

pub fn check_jsonschema() -> Result<Command> {
    Ok(Command::new(programs_of("check-jsonschema==0.40.0")?.join("check-jsonschema")))
}
