//! Applies the protocol's edits in UTF-16, with none of the server's code.

use serde_json::Value;

/// For text whose lines end in LF or CRLF.
pub fn offset(text: &str, position: &Value) -> usize {
    let [line, character] =
        ["line", "character"].map(|key| position[key].as_u64().unwrap() as usize);
    let start: usize = text.split_inclusive('\n').take(line).map(str::len).sum();
    let units: Vec<u16> = text[start..].encode_utf16().take(character).collect();
    start + String::from_utf16(&units).unwrap().len()
}

pub fn position(text: &str, offset: usize) -> (u32, u32) {
    let last_line = text[..offset].rsplit('\n').next().unwrap();
    (text[..offset].matches('\n').count() as u32, last_line.encode_utf16().count() as u32)
}

/// The text that an action leaves in the file whose URI ends in `name`.
pub fn after(action: &Value, name: &str, text: &str) -> String {
    let edits = match action["edit"]["changes"].as_object() {
        Some(changes) => changes.iter().find(|(uri, _)| uri.ends_with(name)).unwrap().1,
        None => &change_of(action, name)["edits"],
    };
    let mut result = text.to_owned();
    for edit in edits.as_array().unwrap().iter().rev() {
        let [start, end] = ["start", "end"].map(|key| offset(text, &edit["range"][key]));
        result.replace_range(start..end, edit["newText"].as_str().unwrap());
    }
    result
}

pub fn change_of<'a>(action: &'a Value, name: &str) -> &'a Value {
    let is_it =
        |c: &&Value| c["textDocument"]["uri"].as_str().is_some_and(|uri| uri.ends_with(name));
    let found = action["edit"]["documentChanges"].as_array().and_then(|all| all.iter().find(is_it));
    found.unwrap_or_else(|| panic!("no change to {name} in {action:#}"))
}
