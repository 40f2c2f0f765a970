// The command that applies a file's safe fixes.

import * as vscode from "vscode";

import type { Server } from "./server";

export async function fixAll(server: Server): Promise<void> {
  const document = vscode.window.activeTextEditor?.document;
  if (!document) return;
  const version = document.version;
  const [action] = await server.sourceActions(document, "source.fixAll.hiplint");
  if (!action) {
    vscode.window.setStatusBarMessage("hiplint: no safe fix stays within this file", 4000);
    return;
  }
  const edit = await server.editOf(action);
  if (document.version !== version || !(await vscode.workspace.applyEdit(edit))) {
    throw new Error("The file changed in the meantime. Run the command again.");
  }
}
