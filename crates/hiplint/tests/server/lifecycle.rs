//! Starting, cancelling and ending.

use serde_json::{Value, json};

use crate::connection::frame;
use crate::editor::{Editor, codes};
use crate::{ERROR_NAME, ERROR_RULE, WARP};

#[test]
fn it_offers_nothing_that_a_cpp_server_does() {
    let offer = Editor::launch(&[]).initialize(json!({ "capabilities": {} }));
    let mut offered: Vec<_> = offer.as_object().unwrap().keys().collect();
    offered.retain(|key| key.ends_with("Provider"));
    offered.sort();
    assert_eq!(offered, ["codeActionProvider", "hoverProvider", "inlayHintProvider"]);
    assert_eq!(offer["textDocumentSync"]["change"], 2);
    assert_eq!(offer["positionEncoding"], "utf-16");
}

#[test]
fn exit_ends_it_while_the_input_is_still_open() {
    for (shuts_down, code) in [(true, 0), (false, 1)] {
        let mut editor = Editor::start(&[], json!({}));
        if shuts_down {
            assert_eq!(editor.request("shutdown", Value::Null), Value::Null);
        }
        editor.notify("exit", Value::Null);
        assert_eq!(editor.exit_code(), Some(code));
    }
}

#[test]
fn it_ends_when_the_client_goes_away_in_mid_message() {
    let mut editor = Editor::start(&[("a.hip", ERROR_NAME)], json!({}));
    editor.open("a.hip");
    editor.connection.write(b"Content-Length: 100\r\n\r\n{").unwrap();
    drop(editor.connection.process.stdin.take());
    assert_eq!(editor.exit_code(), Some(1));
}

#[test]
fn requests_out_of_order_are_refused() {
    let mut editor = Editor::launch(&[("a.hip", ERROR_NAME)]);
    let error_of = |editor: &mut Editor, method, params| {
        let id = editor.ask(method, params);
        editor.response(&id)["error"]["code"].clone()
    };
    let (about, start) = (editor.about("a.hip"), json!({ "capabilities": {} }));
    editor.open("a.hip");
    assert_eq!(error_of(&mut editor, "textDocument/diagnostic", about.clone()), -32002);
    editor.initialize(start.clone());
    assert_eq!(error_of(&mut editor, "initialize", start), -32600);
    assert_eq!(error_of(&mut editor, "no/such", json!({})), -32601);
    assert_eq!(error_of(&mut editor, "$/noSuch", json!({})), -32601);
    editor.request("shutdown", Value::Null);
    assert_eq!(error_of(&mut editor, "textDocument/diagnostic", about), -32600);
}

#[test]
fn a_client_need_not_wait_for_the_answer_to_initialize() {
    let mut editor = Editor::launch(&[]);
    let item =
        json!({ "uri": "untitled:1", "languageId": "hip", "version": 1, "text": ERROR_NAME });
    let messages = [
        json!({ "jsonrpc": "2.0", "id": 0, "method": "initialize", "params": { "capabilities": {} } }),
        json!({ "jsonrpc": "2.0", "method": "textDocument/didOpen", "params": { "textDocument": item } }),
    ];
    editor.connection.write(&messages.map(|m| frame(m.to_string().as_bytes())).concat()).unwrap();
    assert_eq!(codes(&editor.published("untitled:1", 1)), [ERROR_RULE]);
}

#[test]
fn a_request_can_be_cancelled() {
    let mut editor = Editor::start(&[], json!({ "textDocument": { "diagnostic": {} } }));
    editor.open_as("untitled:1", "hip", &WARP.repeat(500));
    // Only a few run at once, so the last is still waiting when it is cancelled.
    let pull = |id| json!({ "id": id, "method": "textDocument/diagnostic", "params": editor.about("untitled:1") });
    let cancel = json!({ "method": "$/cancelRequest", "params": { "id": 120 } });
    let messages = (100..=120).map(pull).chain([cancel]).flat_map(|mut message| {
        message["jsonrpc"] = json!("2.0");
        frame(message.to_string().as_bytes())
    });
    let bytes: Vec<u8> = messages.collect();
    editor.connection.write(&bytes).unwrap();
    assert_eq!(editor.response(&json!(120))["error"]["code"], -32800);
    assert_eq!(editor.response(&json!(119))["result"]["kind"], "full");
}

#[test]
fn it_takes_the_flags_that_editors_add() {
    for flags in [&["--stdio", "--clientProcessId=1"][..], &["--clientProcessId", "1"]] {
        let mut hiplint = std::process::Command::new(env!("CARGO_BIN_EXE_hiplint"));
        // With no input it ends as if the client had gone, where bad usage would give 2.
        assert_eq!(hiplint.arg("server").args(flags).output().unwrap().status.code(), Some(1));
    }
}
