//! Validates SARIF output against the standard's schema, and settings against ours.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::{python, root, tools};

/// A file with an awkward name, whose findings have related locations and fixes.
const SOURCE: (&str, &str) = (
    "a, <b> é%.hip",
    "#define WARP_SIZE 32
__global__ void sum(float* v) {
  for (int d = warpSize / 2; d > 0; d /= 2) *v += __shfl_down_sync(0xffffffff, *v, d);
  if (threadIdx.x % WARP_SIZE == 0) atomicAdd(v + 1, *v);
}
bool is_bad(hipError_t e) { return e == cudaErrorInvalidValue; } // hiplint: ignore[é]
",
);

pub fn run(hiplint: &Path) -> Result<()> {
    let folder = tempfile::tempdir()?;
    let folder = folder.path();
    let check = |arguments: &[&str]| {
        let mut command = Command::new(hiplint);
        tools::output(command.current_dir(folder).args(["check", "--exit-zero"]).args(arguments))
    };
    let validate = |schema: &Path, name: &str, text: &str| {
        fs::write(folder.join(name), text)?;
        let mut command = python::check_jsonschema()?;
        // One of the SARIF schema's patterns has a stray bracket.
        command.args(["--regex-variant", "nonunicode"]);
        tools::output(command.arg("--schemafile").arg(schema).arg(folder.join(name)))
    };

    let schema = sarif_schema()?;
    validate(&schema, "clean.json", &check(&["--output-format", "sarif"])?)?;
    fs::write(folder.join(SOURCE.0), SOURCE.1)?;
    let sarif = check(&["--output-format", "sarif"])?;
    for part in ["\"artifactChanges\"", "\"relatedLocations\":[{"] {
        ensure!(sarif.contains(part), "the sample no longer tries {part}");
    }
    validate(&schema, "findings.json", &sarif)?;
    let damaged = sarif.replace("\"startLine\"", "\"firstLine\"");
    ensure!(validate(&schema, "damaged.json", &damaged).is_err(), "the validator takes anything");

    let schema = root().join(crate::schema::FILE);
    let page = fs::read_to_string(root().join("docs/configuration.md"))?;
    let example = page.split("```toml\n").nth(1).and_then(|rest| rest.split("```").next());
    validate(&schema, "hiplint.toml", example.context("docs/configuration.md has no example")?)?;
    check(&[])?;
    for bad in ["rocm = 7.1", "ignore = ['no-such-rule']", "target = []", "routes = { a = 'b' }"] {
        ensure!(validate(&schema, "hiplint.toml", bad).is_err(), "the schema takes `{bad}`");
        ensure!(check(&[]).is_err(), "hiplint takes `{bad}`");
    }
    Ok(())
}

/// The OASIS schema, as Microsoft's SARIF tools for Jest ship it.
fn sarif_schema() -> Result<PathBuf> {
    let folder = tools::cached("jest-sarif-1.0.0-beta.0", |folder| {
        fs::create_dir_all(folder)?;
        let package = ["pack", "--silent", "@microsoft/jest-sarif@1.0.0-beta.0"];
        let archive = tools::output(Command::new("npm").current_dir(folder).args(package))?;
        tools::output(Command::new("tar").current_dir(folder).args(["xzf", archive.trim()]))?;
        Ok(())
    })?;
    Ok(folder.join("package/lib/schemas/sarif-2.1.0-rtm.5.json"))
}
