//! The settings that an editor sends: those of `hiplint.toml`, and `inlay-hints`.

use hiplint_workspace::{Configuration, Options};
use serde_json::{Map, Value};

#[derive(Debug, Default)]
pub struct EditorSettings {
    pub configuration: Configuration,
    pub inlay_hints: bool,
    /// As they were sent, since clients send the same settings again and again.
    pub source: Map<String, Value>,
}

impl EditorSettings {
    /// Reads the settings themselves, or an object that has them under `hiplint`.
    pub fn parse(value: &Value) -> Result<Self, String> {
        let source = match value.get("hiplint").unwrap_or(value) {
            Value::Object(settings) => settings.clone(),
            Value::Null => Map::new(),
            // Lua has one empty table, which it may encode as a list.
            Value::Array(list) if list.is_empty() => Map::new(),
            other => return Err(format!("expected an object, not `{other}`")),
        };
        let mut options = source.clone();
        let inlay_hints = match options.remove("inlay-hints") {
            Some(value) => value.as_bool().ok_or("`inlay-hints` must be true or false")?,
            None => false,
        };
        let overrides = Options::from_json(&options.into())?;
        let configuration = Configuration { overrides, ..Configuration::default() };
        Ok(Self { configuration, inlay_hints, source })
    }
}
