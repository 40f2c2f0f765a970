//! Runs a suite's cases side by side, and prints a line for each.

use std::env;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use rayon::prelude::*;

use crate::root;

/// `ONLY` in the environment picks the cases whose path holds that word.
pub fn run_each(cases: &[PathBuf], run: impl Fn(&Path) -> Result<()> + Sync) -> Result<()> {
    let only = env::var("ONLY").unwrap_or_default();
    let name = |case: &Path| case.strip_prefix(root()).unwrap_or(case).display().to_string();
    let cases: Vec<_> = cases.iter().filter(|case| name(case).contains(&only)).collect();
    ensure!(!cases.is_empty(), "there is no case to run");
    let failures = cases.par_iter().filter(|case| {
        let outcome = run(case);
        match &outcome {
            Ok(()) => println!("ok      {}", name(case)),
            Err(error) => println!("FAILED  {}: {error:#}", name(case)),
        }
        outcome.is_err()
    });
    let failed = failures.count();
    ensure!(failed == 0, "{failed} of {} cases failed", cases.len());
    Ok(())
}
