//! After any of these, the server still works.

use serde_json::{Value, json};

use crate::connection::frame;
use crate::editor::{Editor, codes, range};
use crate::{ERROR_NAME, ERROR_RULE};

fn assert_works(editor: &mut Editor) {
    editor.open_as("untitled:after", "hip", ERROR_NAME);
    assert_eq!(codes(&editor.published("untitled:after", 1)), [ERROR_RULE]);
}

#[test]
fn malformed_messages_get_an_error() {
    let deep = "[".repeat(100_000);
    let cases: [(Vec<u8>, i32); 9] = [
        (frame(b"{not json"), -32700),
        (frame(b""), -32700),
        (frame(b"\xff\xfe\x00"), -32700),
        (frame(deep.as_bytes()), -32700),
        (frame(b"[1, 2]"), -32600),
        (frame(br#"{"jsonrpc": "2.0", "method": 7}"#), -32600),
        (b"Content-Length: 99999999999999\r\n\r\n{}".into(), -32700),
        (b"Content-Length: -5\r\n\r\n".into(), -32700),
        (b"noise\r\n\r\nContent-Length: x\r\n\r\n".into(), -32700),
    ];
    let mut editor = Editor::start(&[], json!({}));
    for (bytes, code) in cases {
        editor.connection.write(&bytes).unwrap();
        assert_eq!(editor.response(&Value::Null)["error"]["code"], code);
        assert_works(&mut editor);
    }
}

#[test]
fn wrong_parameters_and_stray_responses_do_no_harm() {
    let mut editor = Editor::start(&[], json!({}));
    let id = editor.ask("textDocument/hover", json!({ "textDocument": 3 }));
    assert_eq!(editor.response(&id)["error"]["code"], -32602);
    editor.notify("textDocument/didOpen", json!("nonsense"));
    editor.notify("$/cancelRequest", json!({ "id": 999 }));
    editor.connection.send(json!({ "id": 999, "result": null })).unwrap();
    assert_works(&mut editor);
}

#[test]
fn unknown_documents_have_nothing() {
    let mut editor = Editor::start(&[("a.hip", ERROR_NAME)], json!({}));
    editor.replace("a.hip", 2, ERROR_NAME);
    editor.close("a.hip");
    assert!(editor.pull("a.hip").is_empty());
    assert!(editor.actions("a.hip", 0, None).is_empty());
    assert_works(&mut editor);
    assert!(editor.inbox.is_empty(), "{:?}", editor.inbox);
}

#[test]
fn ranges_outside_the_document_are_clamped() {
    let mut editor = Editor::start(&[("a.hip", "// é\n")], json!({}));
    editor.open("a.hip");
    editor.edit(
        "a.hip",
        2,
        json!([{ "range": range((90, 7), (u32::MAX, 0)), "text": ERROR_NAME }]),
    );
    assert_eq!(editor.published("a.hip", 2)[0]["range"]["start"]["line"], 1);
    editor.edit("a.hip", 3, json!([{ "range": range((0, 900), (0, 3)), "text": "\n" }]));
    assert_eq!(editor.published("a.hip", 3)[0]["range"]["start"]["line"], 2);
    assert!(editor.actions("a.hip", 5000, Some("quickfix")).is_empty());
}

#[test]
fn a_range_that_is_not_valid_does_not_replace_the_whole_text() {
    let mut editor = Editor::start(&[("a.hip", ERROR_NAME)], json!({}));
    editor.open("a.hip");
    let before = json!({ "line": -1, "character": 0 });
    editor.edit("a.hip", 2, json!([{ "range": { "start": before, "end": before }, "text": "\n" }]));
    assert_eq!(editor.published("a.hip", 2)[0]["range"]["start"]["line"], 1);
}

#[test]
fn half_an_emoji_does_not_cost_the_edit() {
    let mut editor = Editor::start(&[("a.hip", ERROR_NAME)], json!({}));
    editor.open("a.hip");
    let document = json!({ "uri": editor.uri("a.hip"), "version": 2 });
    let changes = json!([{ "range": range((0, 0), (0, 0)), "text": "/*HALF*/" }]);
    let params = json!({ "textDocument": document, "contentChanges": changes });
    let message = json!({ "jsonrpc": "2.0", "method": "textDocument/didChange", "params": params });
    editor
        .connection
        .write(&frame(message.to_string().replace("HALF", "\\ud83d").as_bytes()))
        .unwrap();
    assert_eq!(editor.published("a.hip", 2)[0]["range"]["start"]["character"], 25);
}
