//! Hover, inlay hints and `hiplint/explain`.

use serde_json::{Value, json};

use crate::editor::{Editor, range};

const SOURCE: &str =
    "/*😀*/ int code = cudaErrorMemoryAllocation;\nvoid stop() { cudaDeviceReset(); }\n";

#[test]
fn hover_names_the_counterpart_and_leaves_other_words_alone() {
    let mut editor = Editor::start(&[("a.cu", SOURCE)], json!({}));
    editor.open("a.cu");
    let mut hover = |character: u32| {
        let mut params = editor.about("a.cu");
        params["position"] = json!({ "line": 0, "character": character });
        editor.request("textDocument/hover", params)
    };
    let shown = hover(20);
    assert!(shown["contents"]["value"].as_str().unwrap().contains("hipErrorOutOfMemory"));
    assert_eq!(shown["range"], range((0, 18), (0, 43)));
    assert_eq!(hover(12), Value::Null);
    assert_eq!(hover(9000), Value::Null);
}

#[test]
fn inlay_hints_come_once_they_are_switched_on() {
    let refreshes = json!({ "workspace": { "inlayHint": { "refreshSupport": true } } });
    let mut editor = Editor::start(&[("a.cu", SOURCE)], refreshes);
    editor.open("a.cu");
    let mut params = editor.about("a.cu");
    params["range"] = range((1, 0), (2, 0));
    assert_eq!(editor.request("textDocument/inlayHint", params.clone()), Value::Null);

    let settings = json!({ "hiplint": { "inlay-hints": true } });
    editor.notify("workspace/didChangeConfiguration", json!({ "settings": settings }));
    editor.next("workspace/inlayHint/refresh");
    let position = json!({ "line": 1, "character": 29 });
    let hint = json!({ "position": position, "label": "→ hipDeviceReset", "paddingLeft": true });
    assert_eq!(editor.request("textDocument/inlayHint", params), json!([hint]));
}

#[test]
fn explain_answers_in_markdown_or_not_at_all() {
    let mut editor = Editor::start(&[], json!({}));
    let mut explain = |query| editor.request("hiplint/explain", json!({ "query": query }));
    assert!(explain("out of memory").as_str().unwrap().contains("hipErrorOutOfMemory"));
    assert_eq!(explain("qqqq"), Value::Null);
}

#[test]
fn hover_is_markdown_only_for_a_client_that_declares_it() {
    for kind in ["markdown", "plaintext"] {
        let capabilities = json!({ "textDocument": { "hover": { "contentFormat": [kind] } } });
        let mut editor = Editor::start(&[("a.cu", SOURCE)], capabilities);
        editor.open("a.cu");
        let mut params = editor.about("a.cu");
        params["position"] = json!({ "line": 0, "character": 20 });
        let contents = editor.request("textDocument/hover", params)["contents"].take();
        assert_eq!(contents["kind"], kind);
        assert_eq!(
            contents["value"].as_str().unwrap().contains(['`', '|', '#']),
            kind == "markdown"
        );
    }
}
