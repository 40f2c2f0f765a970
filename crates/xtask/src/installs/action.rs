//! Runs the shell steps of `action.yml` as a runner with an empty cache would.

use std::fs;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use super::{FAULTY_FILE, FINDING, PRE_COMMIT, Trial, expect};
use crate::{python, tools};

/// pre-commit's environment has a YAML parser.
const YAML_TO_JSON: &str =
    "import json, yaml; print(json.dumps(yaml.safe_load(open('action.yml'))))";

pub(super) fn try_steps(trial: &Trial) -> Result<()> {
    let mut python = trial.command(python::programs_of(PRE_COMMIT)?.join("python"));
    let action: Value = serde_json::from_str(&tools::output(python.args(["-c", YAML_TO_JSON]))?)?;
    let steps = action["runs"]["steps"].as_array().context("the action has no steps")?;
    let steps: Vec<&Value> = steps.iter().filter(|step| step["run"].is_string()).collect();
    let (check, set_up) = steps.split_last().context("the action runs nothing")?;
    for step in set_up {
        tools::output(&mut command(trial, &action, step, &[])?)?;
    }
    let outputs = fs::read_to_string(trial.scratch.join("github-output"))?;
    ensure!(outputs.trim().len() > "hash=".len(), "the cache key has no hash: {outputs}");

    let check = |inputs: &[(&str, &str)]| command(trial, &action, check, inputs);
    let annotation = format!("::error title=hiplint ({FINDING}),file={FAULTY_FILE},line=1");
    expect(&mut check(&[])?, 1, &annotation)?;
    expect(&mut check(&[("src", &format!("{FAULTY_FILE}\nsrc\n"))])?, 1, &annotation)?;
    expect(&mut check(&[("args", "--exclude 'a b.hip'\n--fail-on info")])?, 0, "No findings")?;
    let src = format!("{FAULTY_FILE} \r\n\r\n  src\t\r\n");
    let untidy = [("src", &*src), ("args", "--exit-zero \r\n"), ("output-format", "github \r\n")];
    expect(&mut check(&untidy)?, 0, &annotation)?;
    let sarif = [("output-format", "sarif"), ("args", "--exit-zero")];
    expect(&mut check(&sarif)?, 0, "primaryLocationLineHash")?;
    expect(&mut check(&[("src", "$(echo src)")])?, 2, "$(echo src): no such file")
}

fn command(
    trial: &Trial,
    action: &Value,
    step: &Value,
    inputs: &[(&str, &str)],
) -> Result<Command> {
    let script = step["run"].as_str().unwrap_or_default();
    ensure!(!script.contains("${{"), "an expression in a script would run its value as code");
    let mut bash = trial.command("bash");
    bash.args(["--noprofile", "--norc", "-eo", "pipefail", "-c", script]);
    bash.current_dir(&trial.project).env("RUNNER_TEMP", trial.scratch.join("runner"));
    bash.env("GITHUB_OUTPUT", trial.scratch.join("github-output"));
    bash.env("GITHUB_PATH", trial.scratch.join("github-path"));
    for (name, value) in step["env"].as_object().into_iter().flatten() {
        let expression = value.as_str().unwrap_or_default().trim_matches(['$', '{', '}', ' ']);
        let value = match expression.strip_prefix("inputs.") {
            Some(input) => match inputs.iter().find(|(given, _)| *given == input) {
                Some((_, value)) => Some(*value),
                None => action["inputs"][input]["default"].as_str(),
            },
            None => trial.source.to_str().filter(|_| expression == "github.action_path"),
        };
        bash.env(name, value.with_context(|| format!("cannot work out `{expression}`"))?);
    }
    Ok(bash)
}
