//! What earlier releases offered to editors is still there. See `tests/releases/README.md`.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::WARP;
use crate::editor::{Editor, full_edits, range};
use crate::promises::{assert_kept, fields};

const MANIFEST: &str = include_str!("../../../../editors/vscode/package.json");

#[test]
fn its_methods_actions_and_fields_are_still_there() {
    let source = format!("{WARP}void stop() {{ cudaDeviceReset(); }}\n");
    let mut editor = Editor::launch(&[("a.cu", &source)]);
    let mut capabilities = full_edits();
    capabilities["experimental"] = json!({ "hiplintRoute": true });
    capabilities["textDocument"] = json!({ "diagnostic": {} });
    let settings = json!({ "inlay-hints": true });
    let start = json!({ "capabilities": capabilities, "initializationOptions": settings });
    let offer = editor.initialize(start);
    let mut offered = BTreeSet::from_iter(fields("initialize ", &offer));
    offered.extend(names("kind", &offer["codeActionProvider"]["codeActionKinds"], ""));

    editor.open("a.cu");
    let mut params = editor.about("a.cu");
    params["position"] = json!({ "line": 4, "character": 20 });
    params["range"] = range((0, 0), (5, 0));
    params["context"] = json!({ "diagnostics": [] });
    for method in ["diagnostic", "hover", "inlayHint", "codeAction"] {
        let method = format!("textDocument/{method}");
        offered.extend(fields(&format!("{method} "), &editor.request(&method, params.clone())));
    }
    let explained = editor.request("hiplint/explain", json!({ "query": "700" }));
    offered.extend(fields("hiplint/explain", &explained));
    offered.extend(fields("hiplint/route ", &editor.next("hiplint/route")));

    let extension = &serde_json::from_str::<Value>(MANIFEST).unwrap()["contributes"];
    offered.extend(names("command", &extension["commands"], "/command"));
    let settings = extension["configuration"]["properties"].as_object().unwrap();
    offered.extend(settings.keys().map(|name| format!("setting {name}")));
    assert_kept("editors.txt", &offered);
}

fn names(label: &str, list: &Value, pointer: &str) -> Vec<String> {
    let name =
        |item: &Value| format!("{label} {}", item.pointer(pointer).unwrap().as_str().unwrap());
    list.as_array().unwrap().iter().map(name).collect()
}
