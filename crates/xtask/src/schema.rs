//! The JSON schema of `hiplint.toml`, which editors use for completion.

use hiplint_core::{Route, Settings, Severity, explain};
use hiplint_mappings::targets::TARGETS;
use hiplint_workspace::config::{RuleName, Switch};
use serde_json::{Value, json};

pub const FILE: &str = "hiplint.schema.json";

pub fn text() -> String {
    format!("{:#}\n", schema())
}

fn schema() -> Value {
    let described = |name: &str, about: &str| json!({"const": name, "description": about});
    let rules =
        explain::sorted_rules().into_iter().map(|rule| described(rule.name, rule.summary()));
    let rules: Value = [described(RuleName::ALL, "Every rule.")].into_iter().chain(rules).collect();
    json!({
        "$schema": "http://json-schema.org/draft-07/schema#",
        "$comment": "Written by `cargo xtask generate`.",
        "title": "hiplint's settings",
        "type": "object",
        "additionalProperties": false,
        "definitions": {"rule": {"oneOf": rules}},
        "properties": settings(),
    })
}

fn settings() -> Value {
    let rule = json!({"$ref": "#/definitions/rule"});
    let text = json!({"type": "string"});
    let list = |item: &Value| json!({"type": "array", "items": item});
    let table = |value: Value| json!({"type": "object", "additionalProperties": value});
    let release = json!({"type": "string", "pattern": r"^\d+(\.\d+){0,2}$"});
    let targets: Vec<&str> = TARGETS.iter().map(|target| target.name).collect();
    let with_features = format!("^({}):", targets.join("|"));
    let target =
        json!({"anyOf": [{"enum": targets}, {"type": "string", "pattern": with_features}]});

    let entries = [
        ("targets", list(&target), "The AMD GPUs to check for."),
        ("rocm", release.clone(), "The oldest ROCm release to support."),
        (
            "torch",
            release,
            "The oldest PyTorch release to support. By default, the project's own minimum.",
        ),
        ("select", list(&rule), "The rules that run."),
        ("extend-select", list(&rule), "Rules that run as well."),
        ("ignore", list(&rule), "Rules that do not run."),
        ("exclude", list(&text), "Globs of files that get no findings and no edits."),
        ("per-path-ignores", table(list(&rule)), "For each glob, the rules that are silent there."),
        (
            "severity",
            table(json!({"enum": Severity::ALL.map(Severity::name)})),
            "For each rule, the severity of all its findings.",
        ),
        (
            "routes",
            table(json!({"enum": Route::ALL.map(Route::name)})),
            "For each glob, how its files reach the HIP compiler. The last match wins.",
        ),
        (
            "switches",
            table(json!({"enum": Switch::CHOICES.map(|(name, _)| name)})),
            "For each of the project's own macros, the vendor whose build defines it.",
        ),
        ("include-paths", list(&text), "Folders in which to look for includes."),
        (
            "compile-commands",
            text,
            "A compile_commands.json, which gives include paths, routes and macros.",
        ),
    ];
    let mut settings = json!({});
    for (key, schema, description) in entries {
        settings[key] = schema;
        settings[key]["description"] = description.into();
    }
    let defaults = Settings::default();
    settings["targets"]["minItems"] = 1.into();
    settings["targets"]["default"] = defaults.targets.iter().map(|target| target.name).collect();
    settings["rocm"]["default"] = defaults.rocm.to_string().into();
    settings["severity"]["propertyNames"] = rule;
    settings
}

#[cfg(test)]
mod tests {
    use std::fs;

    use hiplint_workspace::Options;

    use super::*;

    fn read(name: &str) -> String {
        fs::read_to_string(crate::root().join(name)).unwrap().replace("\r\n", "\n")
    }

    #[test]
    fn the_schema_is_up_to_date() {
        assert!(read(FILE) == text(), "{FILE} is stale: run `cargo xtask generate`");
    }

    #[test]
    fn the_schema_and_the_manual_have_each_setting() {
        let error = Options::from_json(&json!({"?": 0})).unwrap_err();
        let keys: Vec<&str> = error.split_once("one of: ").unwrap().1.split(", ").collect();
        let (settings, manual) = (settings(), read("docs/configuration.md"));
        assert_eq!(settings.as_object().unwrap().len(), keys.len());
        for key in keys {
            assert!(settings[key].is_object() && manual.contains(&format!("| `{key}` |")), "{key}");
        }
    }
}
