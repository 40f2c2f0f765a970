// The command that ports a file, after showing what would change.

import * as vscode from "vscode";
import type * as lsp from "vscode-languageclient/node";

import { caveat } from "./change";
import { type FileChange, STALE, confirm } from "./confirm";
import type { Previews } from "./previews";
import type { Server } from "./server";

export async function port(server: Server, previews: Previews): Promise<void> {
  const document = vscode.window.activeTextEditor?.document;
  if (!document) return;
  const version = document.version;
  const actions = await server.sourceActions(document, "source.hiplint.port");
  if (actions.length === 0) {
    void vscode.window.showInformationMessage("hiplint has nothing to port in this file.");
    return;
  }
  const action = await choose(actions);
  if (!action) return;
  if (action.command) {
    const { command, arguments: given = [] } = action.command;
    return vscode.commands.executeCommand(command, ...(given as unknown[]));
  }

  // A buffer that is not on the disk is ported in the editor.
  const edit = await server.editOf(action);
  if (edit.entries().some(([uri]) => uri.toString() !== document.uri.toString())) {
    throw new Error("A port across files needs a newer hiplint. See the setting `hiplint.path`.");
  }
  const { remaining } = action.data as { remaining: number };
  const change = changeOf(document, edit.get(document.uri));
  if (!(await confirm(previews, action.title, `${action.title}?${caveat(remaining)}`, [change])))
    return;
  if (document.version !== version || !(await vscode.workspace.applyEdit(edit))) {
    throw new Error(STALE);
  }
}

async function choose(actions: lsp.CodeAction[]): Promise<lsp.CodeAction | undefined> {
  if (actions.length === 1) return actions[0];
  const items = actions.map((action) => ({ label: action.title, action }));
  return (await vscode.window.showQuickPick(items, { title: "hiplint: Port" }))?.action;
}

function changeOf(document: vscode.TextDocument, edits: vscode.TextEdit[]): FileChange {
  const before = document.getText();
  let after = "";
  let copied = 0;
  for (const { range, newText } of edits) {
    after += before.slice(copied, document.offsetAt(range.start)) + newText;
    copied = document.offsetAt(range.end);
  }
  return { uri: document.uri, before, after: after + before.slice(copied) };
}
