//! Shows that the stand-ins give CUDA's values, and that the real compilers take them. Each kernel
//! of `tests/stand-ins` checks itself.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use hiplint_mappings::stand_ins;

use super::simulator::{Simulator, WAVE_32, WAVE_64};
use super::{PORT, PORT_FOR_BOTH};
use crate::compilers::Compiler;
use crate::e2e::cases::run_each;
use crate::root;
use crate::scratch::{Scratch, files_below};
use crate::toolchains::HipRelease;

/// The oldest release whose headers can be installed lacks the most.
const OLDEST: [&str; 2] = ["--rocm", "6.2"];

pub fn run(hiplint: &Path) -> Result<()> {
    let simulator = Simulator::build()?;
    let folder = root().join("tests/stand-ins");
    let (kernels, headers): (Vec<_>, Vec<_>) =
        files_below(&folder)?.into_iter().partition(|file| file.extension() == Some("cu".as_ref()));
    let texts = kernels.iter().map(fs::read_to_string).collect::<Result<String, _>>()?;
    for stand_in in stand_ins::all().filter(|it| !it.is_macro() && !it.name.starts_with("hiplint"))
    {
        let word = stand_in.name.rsplit("::").next().and_then(|name| name.split('(').next());
        ensure!(word.is_some_and(|word| texts.contains(word)), "no test calls `{}`", stand_in.name);
    }
    run_each(&kernels, |kernel| {
        let name = Path::new(kernel.file_name().context("it has no name")?);
        for port in [&PORT[..], &PORT_FOR_BOTH] {
            let project = Scratch::of(hiplint, kernel)?;
            project.add(&folder, &headers)?;
            try_port(&project, port, name, &simulator)
                .with_context(|| format!("after {port:?}"))?;
        }
        Ok(())
    })
}

fn try_port(project: &Scratch, port: &[&str], kernel: &Path, simulator: &Simulator) -> Result<()> {
    let hiplint = |command: &[&str]| project.hiplint(&[command, &OLDEST].concat());
    let (is_done, printed) = hiplint(port)?;
    ensure!(is_done, "`port` leaves work:\n{printed}");
    let (is_quiet, printed) = hiplint(&["check"])?;
    ensure!(is_quiet && printed.contains("No findings"), "`check` is not quiet:\n{printed}");
    let (_, printed) = hiplint(port)?;
    ensure!(printed.contains("Nothing to change"), "a second run changes it:\n{printed}");

    let keeps_cuda = port == PORT_FOR_BOTH;
    let gpu = if keeps_cuda { WAVE_32 } else { WAVE_64 };
    let results = simulator.results(&project.path().join(kernel), &gpu)?;
    let mut values = results.lines();
    ensure!(values.next().is_some_and(|checks| checks != "0"), "it checks nothing on {}", gpu.name);
    let line = values.next().unwrap_or_default();
    let source = project.read(kernel)?;
    let failed = line.parse::<usize>()?.checked_sub(1).and_then(|at| source.lines().nth(at));
    ensure!(line == "0", "this fails on {}:\n{}", gpu.name, failed.unwrap_or(line));

    let compiler = match keeps_cuda {
        true => Compiler::nvcc()?,
        // No registry that the suite uses has hipCUB.
        false if source.contains("<hipcub/") => return Ok(()),
        false => Compiler::hip(HipRelease::V6_2, "gfx90a")?,
    };
    let said = compiler.rejects(project.path(), kernel)?.unwrap_or_default();
    ensure!(said.is_empty(), "{} rejects it:\n{said}", compiler.name);
    Ok(())
}
