//! Compares what hiplint offers with what a release offered.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use serde_json::Value;

pub const RELEASE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/releases/0.1.0");

/// Each line of the release's `list` must be offered. More may be.
#[track_caller]
pub fn assert_kept(list: &str, offered: &BTreeSet<String>) {
    let promised = fs::read_to_string(Path::new(RELEASE).join(list)).unwrap();
    let broken: Vec<&str> = promised.lines().filter(|line| !offered.contains(*line)).collect();
    assert!(!promised.is_empty() && broken.is_empty(), "no longer offered: {broken:#?}");
}

/// The path and the type of each value in some JSON, as in `.findings[].line: number`.
pub fn fields(path: &str, value: &Value) -> Vec<String> {
    match value {
        Value::Object(all) => {
            all.iter().flat_map(|(key, v)| fields(&format!("{path}.{key}"), v)).collect()
        }
        Value::Array(all) => all.iter().flat_map(|v| fields(&format!("{path}[]"), v)).collect(),
        Value::String(_) => vec![format!("{path}: string")],
        Value::Number(_) => vec![format!("{path}: number")],
        Value::Bool(_) => vec![format!("{path}: boolean")],
        Value::Null => Vec::new(),
    }
}
