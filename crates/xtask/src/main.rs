//! Development tasks, run as `cargo xtask NAME`. Each task has a module.
//!
//! This crate is internal to hiplint.

mod install;
mod toolchains;
mod tools;

use std::path::Path;
use std::process::ExitCode;

use clap::Parser;

/// Development tasks for hiplint.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Install a test toolchain ahead of need, and print where it is.
    Install(install::Args),
}

fn main() -> ExitCode {
    let outcome = match Task::parse() {
        Task::Install(args) => install::run(&args),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

/// The repository's root.
#[allow(dead_code)]
fn root() -> &'static Path {
    Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../.."))
}
