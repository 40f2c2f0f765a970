//! Holds the binary to its limits: each hostile input ends in time, under a memory cap.

#[path = "../../hiplint-core/tests/core/hostile/inputs.rs"]
#[expect(dead_code, reason = "the outcomes are for the tests to check")]
mod inputs;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};

use self::inputs::{INPUTS, Input};
use crate::bench::measure::{self, Cost};
use crate::binary;

const MOST_SECONDS: f64 = 5.0;
/// Caps the address space at 1 GB, and ends a run that is far over its time. Exit 1 only says
/// that there are findings.
const CAPPED: &str = r#"ulimit -v 1048576; ulimit -t 15; "$@"; test $? -le 1"#;
const COMMANDS: [&[&str]; 3] =
    [&["check"], &["check", "--fix", "--unsafe-fixes"], &["port", "--write"]];

#[derive(clap::Args)]
pub struct Args {
    /// Run only the inputs whose names hold this word.
    #[arg(default_value = "")]
    only: String,
    /// The binary to measure, instead of a release build of this checkout.
    #[arg(long)]
    binary: Option<PathBuf>,
    /// Write the inputs to this folder, and run nothing.
    #[arg(long, value_name = "FOLDER")]
    write: Option<PathBuf>,
}

pub fn run(args: &Args) -> Result<()> {
    let mut inputs = INPUTS.iter().filter(|input| input.name.contains(&args.only));
    if let Some(folder) = &args.write {
        return inputs
            .try_for_each(|input| write(input, &folder.join(input.name.replace(' ', "-"))));
    }
    let binary = binary::given_or_built(args.binary.as_deref(), "release")?;
    println!("| Input | `check` | `check --fix` | `port` | Peak |\n|---|--:|--:|--:|--:|");
    let mut failed = Vec::new();
    for input in inputs {
        let costs = COMMANDS.map(|arguments| cost(&binary, input, arguments));
        let seconds = |cost: &Result<Cost>| cost.as_ref().ok().map(|cost| cost.cpu / 1e3);
        if costs.iter().any(|cost| seconds(cost).is_none_or(|spent| spent > MOST_SECONDS)) {
            failed.push(input.name);
        }
        let cell =
            |cost| seconds(cost).map_or("failed".to_owned(), |spent| format!("{spent:.2} s"));
        let peak = costs.iter().flatten().map(|cost| cost.memory).fold(0.0, f64::max);
        println!("| {} | {} | {peak:.0} MB |", input.name, costs.each_ref().map(cell).join(" | "));
    }
    ensure!(failed.is_empty(), "these failed or took over {MOST_SECONDS} s: {}", failed.join(", "));
    Ok(())
}

fn cost(binary: &Path, input: &Input, arguments: &[&str]) -> Result<Cost> {
    let folder = tempfile::tempdir()?;
    write(input, folder.path())?;
    let mut command = Command::new("sh");
    command.args(["-c", CAPPED, "sh"]).arg(binary).args(arguments).current_dir(&folder);
    measure::once(&mut command)
}

fn write(input: &Input, folder: &Path) -> Result<()> {
    fs::create_dir_all(folder)?;
    (input.files)(1)
        .into_iter()
        .try_for_each(|(path, text)| Ok(fs::write(folder.join(path), text)?))
}
