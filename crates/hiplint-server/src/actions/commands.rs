//! Actions as plain commands, for a client that takes no code action literals.

use serde_json::json;
use tower_lsp_server::jsonrpc::{Error, Result};

use crate::lsp::{CodeAction, Command, ExecuteCommandParams, WorkspaceEdit};

/// Has the server ask the client to apply the edit that is its argument.
pub const APPLY_EDIT: &str = "hiplint.applyEdit";

pub fn of(action: CodeAction) -> Option<Command> {
    let arguments = Some(vec![json!(action.edit?)]);
    Some(Command { title: action.title, command: APPLY_EDIT.to_owned(), arguments, tooltip: None })
}

pub fn edit_of(params: ExecuteCommandParams) -> Result<WorkspaceEdit> {
    if params.command != APPLY_EDIT {
        return Err(Error::invalid_params(format!("there is no command `{}`", params.command)));
    }
    let edit = params.arguments.into_iter().flatten().next().unwrap_or_default();
    serde_json::from_value(edit)
        .map_err(|error| Error::invalid_params(format!("`{APPLY_EDIT}` takes an edit: {error}")))
}
