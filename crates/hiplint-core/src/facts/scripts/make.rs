//! Reads Makefiles and shell scripts.

use super::pattern::UNKNOWN;
use super::{Gate, Reader};

pub(super) fn read(reader: &mut Reader<'_>) {
    let text = reader.file.text();
    let lines: Vec<&str> =
        text.lines().map(|line| line.split('#').next().unwrap_or(line)).collect();
    let continues = |before: &&str, line: &&str| {
        before.trim_end().ends_with('\\') || (line.starts_with('\t') && !is_conditional(before))
    };
    // A line with its continuations, or a rule with its recipe.
    for statement in lines.chunk_by(|before, line| continues(before, line) && !is_conditional(line))
    {
        let line = statement[0].trim();
        let (keyword, rest) = split_keyword(line);
        match keyword {
            "ifeq" | "ifneq" | "ifdef" | "ifndef" => reader.nesting.enter(condition(reader, line)),
            "else" if rest.is_empty() => reader.nesting.otherwise(Gate::OPEN),
            "else" => reader.nesting.otherwise(condition(reader, rest)),
            "endif" => reader.nesting.leave(),
            "include" | "-include" => reader.note_module(&reader.expand(rest)),
            _ => note(reader, statement),
        }
    }
}

fn split_keyword(line: &str) -> (&str, &str) {
    let (keyword, rest) = line.trim().split_once([' ', '\t', '(']).unwrap_or((line.trim(), ""));
    (keyword, rest.trim())
}

fn is_conditional(line: &str) -> bool {
    matches!(split_keyword(line).0, "ifeq" | "ifneq" | "ifdef" | "ifndef" | "else" | "endif")
}

fn condition(reader: &Reader<'_>, line: &str) -> Gate {
    let (keyword, test) = split_keyword(line);
    let gate = match test.rsplit_once(',') {
        Some((left, right)) => reader.condition(&[left, "==", right.trim_matches([' ', ')'])]),
        None => reader.condition(&[test]),
    };
    if keyword.starts_with("ifn") { gate.not() } else { gate }
}

fn note(reader: &mut Reader<'_>, statement: &[&str]) {
    let lines = || statement.iter().filter(|line| !split_keyword(line).0.ends_with("echo"));
    let runs = |tool: &str| lines().any(|line| line.to_ascii_lowercase().contains(tool));
    let (runs_hipcc, runs_nvcc) = (runs("hipcc") || runs("-x hip"), runs("nvcc"));
    let compiler = match (assigned_variable(statement[0]), runs_hipcc, runs_nvcc) {
        (Some(variable), true, _) => {
            // `CXX = hipcc` turns the common rules over to HIP, where `HIPCC = hipcc` does not.
            reader.script.compiles_as_hip |= !variable.contains("HIP");
            reader.nesting.is_contradictory |= variable.contains("NVCC");
            Gate::OPEN
        }
        (None, true, false) => Gate::AMD,
        (None, false, true) if reader.cuda_means_nvidia => Gate::NVIDIA,
        _ => Gate::OPEN,
    };
    reader.nesting.note_command();
    reader.as_hip = compiler == Gate::AMD;
    reader.nesting.enter(compiler);
    let is_gap = |c: char| c.is_whitespace() || matches!(c, ',' | ':' | ';' | '"' | '\'' | '\\');
    for word in lines().flat_map(|line| line.split(is_gap)).filter(|word| !word.is_empty()) {
        reader.note_tools(word);
        let path = reader.expand(word).replace('%', &UNKNOWN.to_string());
        reader.note_source(path.rsplit('=').next().unwrap_or(&path).trim_end_matches(')'), false);
    }
    reader.nesting.leave();
}

fn assigned_variable(line: &str) -> Option<&str> {
    let name = line.split_once('=')?.0.trim_end_matches([':', '?', '+', ' ', '\t']).trim();
    let name = name.strip_prefix("export ").or(name.strip_prefix("override ")).unwrap_or(name);
    name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_').then_some(name)
}
