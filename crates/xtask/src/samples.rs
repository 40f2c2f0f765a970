//! `cargo xtask samples`: how many of NVIDIA's samples compile after a port, beside hipify-perl.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;

use crate::compilers::Compiler;
use crate::scratch::{Scratch, files_below};
use crate::toolchains::HipRelease;
use crate::{binary, tools};

const FOLDERS: [&str; 4] = [
    "Common",
    "Samples/0_Introduction",
    "Samples/2_Concepts_and_Techniques",
    "Samples/6_Performance",
];
const SOURCES: [&str; 7] = ["cu", "cuh", "h", "hpp", "hxx", "cpp", "c"];

#[derive(clap::Args)]
pub struct Args {
    /// A checkout of NVIDIA/cuda-samples. It is copied, not changed
    folder: PathBuf,
    /// Measure this hipify-perl script in place of hiplint
    #[arg(long, value_name = "FILE")]
    hipify_perl: Option<PathBuf>,
    /// Compile only the files whose path holds one of these words
    #[arg(long, value_name = "WORD,..", value_delimiter = ',')]
    only: Vec<String>,
    /// The binary to measure [default: a debug build of this checkout]
    #[arg(long, value_name = "FILE")]
    binary: Option<PathBuf>,
}

pub fn run(args: &Args) -> Result<()> {
    let hiplint = binary::given_or_built(args.binary.as_deref(), "dev")?;
    let project = Scratch::empty(&hiplint)?;
    for folder in FOLDERS {
        let files = files_below(&args.folder.join(folder))?;
        project.add(&args.folder, &files).with_context(|| format!("cannot copy {folder}"))?;
    }
    let report = match &args.hipify_perl {
        Some(script) => hipify(script, &project).map(|()| None)?,
        None => Some(project.hiplint(&["port", "--write"])?.1),
    };

    let mut units = project.files(&["cu"])?;
    units.retain(|unit| {
        args.only.is_empty() || args.only.iter().any(|word| unit.to_string_lossy().contains(word))
    });
    ensure!(!units.is_empty(), "there is no sample to compile");
    let outcomes = units.par_iter().map(|unit| {
        let said = compiler(unit)?.rejects(project.path(), unit)?;
        Ok(said.map(|said| println!("{}\n    {}", unit.display(), cause(&said, report.as_deref()))))
    });
    let failed = outcomes.collect::<Result<Vec<_>>>()?.iter().flatten().count();
    println!("{} of {} compile for gfx90a.", units.len() - failed, units.len());
    Ok(())
}

fn hipify(script: &Path, project: &Scratch) -> Result<()> {
    let script =
        script.canonicalize().with_context(|| format!("cannot find {}", script.display()))?;
    project.files(&SOURCES)?.par_iter().try_for_each(|file| {
        let mut perl = Command::new("perl");
        perl.current_dir(project.path()).arg(&script).args(["-inplace", "-quiet-warnings"]);
        tools::output(perl.arg(file)).map(drop)
    })
}

/// With the include folders that the samples' own builds give.
fn compiler(unit: &Path) -> Result<Compiler> {
    let sample: PathBuf = unit.iter().take(3).collect();
    let folders = [Path::new("Common"), &sample, &sample.join("inc")];
    let includes = folders.map(|folder| format!("-I{}", folder.display()));
    Ok(Compiler::hip(HipRelease::V6_2, "gfx90a")?.with(includes))
}

/// The compiler's first error, and whether the port reported a line that the compiler names.
fn cause(said: &str, report: Option<&str>) -> String {
    let error = said.lines().find(|line| line.contains("error:")).unwrap_or(said);
    let Some(report) = report else { return error.to_owned() };
    let place = |line: &str| {
        let mut parts = line.strip_prefix("In file included from ").unwrap_or(line).split(':');
        Some(format!(
            "{}:{}:",
            parts.next()?.trim_start_matches("./"),
            parts.next()?.parse::<u32>().ok()?
        ))
    };
    let named: BTreeSet<String> = said.lines().filter_map(place).collect();
    let finding =
        report.lines().find(|line| place(line).is_some_and(|place| named.contains(&place)));
    format!("{error}\n    {}", finding.unwrap_or("no finding"))
}
