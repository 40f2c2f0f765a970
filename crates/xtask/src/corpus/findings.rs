//! What one binary finds in one project.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};
use serde::Deserialize;

use crate::tools;

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
pub struct Place {
    pub path: String,
    pub line: u32,
    pub column: u32,
}

#[derive(Debug, Clone, Deserialize)]
pub struct Finding {
    #[serde(flatten)]
    pub place: Place,
    pub rule: String,
    pub severity: String,
    pub message: String,
    pub related: Vec<Place>,
}

#[derive(Deserialize)]
struct Output {
    findings: Vec<Finding>,
}

pub fn of(hiplint: &Path, project: &Path) -> Result<Vec<Finding>> {
    let mut check = Command::new(hiplint);
    check.current_dir(project).args(["check", "--exit-zero", "--quiet", "--output-format", "json"]);
    let output: Output = serde_json::from_str(&tools::output(&mut check)?)
        .with_context(|| format!("cannot read what {} printed", hiplint.display()))?;
    Ok(output.findings)
}
