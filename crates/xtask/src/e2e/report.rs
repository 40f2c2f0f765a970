//! Runs `tests/e2e/report.test.js`.

use std::path::Path;

use anyhow::Result;

use super::node;
use crate::tools;

pub fn run(hiplint: &Path) -> Result<()> {
    tools::run(&mut node::browser_test("report.test.js", hiplint)?)
}
