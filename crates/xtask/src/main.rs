//! Development tasks, run as `cargo xtask NAME`. Each task has a module.
//!
//! This crate is internal to hiplint.

mod binary;
mod e2e;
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
    /// Try the binary with real editors, browsers and compilers.
    E2e(e2e::Args),
    /// Install a test toolchain ahead of need, and print where it is.
    Install(install::Args),
}

fn main() -> ExitCode {
    let outcome = match Task::parse() {
        Task::E2e(args) => e2e::run(&args),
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
fn root() -> &'static Path {
    Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../.."))
}
