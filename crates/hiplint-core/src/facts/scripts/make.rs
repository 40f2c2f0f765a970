//! Reads Makefiles and shell scripts.

use super::pattern::UNKNOWN;
use super::{Gate, Reader};

pub(super) fn read(reader: &mut Reader<'_>) {
    for line in reader.file.text().lines() {
        let line = line.split('#').next().unwrap_or(line).trim();
        let (keyword, rest) = line.split_once([' ', '\t', '(']).unwrap_or((line, ""));
        match keyword {
            "ifeq" | "ifneq" | "ifdef" | "ifndef" => reader.nesting.enter(condition(reader, line)),
            "else" if rest.is_empty() => reader.nesting.otherwise(Gate::OPEN),
            "else" => reader.nesting.otherwise(condition(reader, rest.trim())),
            "endif" => reader.nesting.leave(),
            "include" | "-include" => reader.note_module(&reader.expand(rest.trim())),
            "echo" | "@echo" => {}
            _ => words(reader, line),
        }
    }
}

fn condition(reader: &Reader<'_>, line: &str) -> Gate {
    let (keyword, test) = line.split_once([' ', '\t', '(']).unwrap_or((line, ""));
    let gate = match test.rsplit_once(',') {
        Some((left, right)) => reader.condition(&[left, "==", right.trim_matches([' ', ')'])]),
        None => reader.condition(&[test]),
    };
    if keyword.starts_with("ifn") { gate.not() } else { gate }
}

fn words(reader: &mut Reader<'_>, line: &str) {
    let is_gap = |c: char| c.is_whitespace() || matches!(c, ',' | ':' | ';' | '"' | '\'' | '\\');
    for word in line.split(is_gap).filter(|word| !word.is_empty()) {
        reader.note_tools(word);
        let path = reader.expand(word).replace('%', &UNKNOWN.to_string());
        reader.note_source(path.rsplit('=').next().unwrap_or(&path).trim_end_matches(')'), false);
    }
}
