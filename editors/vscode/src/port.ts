// The command that ports a file, after showing what would change.

import * as vscode from "vscode";
import type * as lsp from "vscode-languageclient/node";

import { confirm } from "./confirm";
import type { Previews } from "./previews";
import type { Server } from "./server";

/** One file of a port. `document` is missing for a file that the port creates. */
interface Change {
  uri: vscode.Uri;
  document?: vscode.TextDocument;
  version?: number;
  after: string;
}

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

  const edit = await server.editOf(action);
  const changes = await Promise.all(edit.entries().map(([uri, edits]) => changeOf(uri, edits)));
  changes.sort((a, b) => Number(b.document === document) - Number(a.document === document));
  const sides = changes.map(({ uri, document, after }) => [
    uri,
    document?.uri,
    previews.add(uri.path, after),
  ]);
  await vscode.commands.executeCommand("vscode.changes", action.title, sides);
  const isPreview = (tab: vscode.Tab): boolean => tab.label.startsWith(action.title);
  const isWanted = await confirm(question(action), isPreview);
  const { tabGroups } = vscode.window;
  await tabGroups.close(tabGroups.all.flatMap((group) => group.tabs).filter(isPreview));
  if (!isWanted) return;

  const isStale =
    document.version !== version || changes.some((c) => c.document?.version !== c.version);
  if (isStale || !(await vscode.workspace.applyEdit(edit))) {
    throw new Error(
      "A file changed since the preview, so nothing was ported. Run the command again.",
    );
  }
}

async function choose(actions: lsp.CodeAction[]): Promise<lsp.CodeAction | undefined> {
  if (actions.length === 1) return actions[0];
  const items = actions.map((action) => ({ label: action.title, action }));
  return (await vscode.window.showQuickPick(items, { title: "hiplint: Port" }))?.action;
}

function question(action: lsp.CodeAction): string {
  const { remaining } = action.data as { remaining: number };
  const left = `${remaining} ${remaining === 1 ? "finding" : "findings"}`;
  const caveat = ` That leaves ${left} for you, here or in the file's headers.`;
  return `${action.title}?${remaining > 0 ? caveat : ""}`;
}

async function changeOf(uri: vscode.Uri, edits: vscode.TextEdit[]): Promise<Change> {
  const document = await vscode.workspace.openTextDocument(uri).then(undefined, () => undefined);
  const before = document?.getText() ?? "";
  let after = "";
  let copied = 0;
  for (const { range, newText } of edits) {
    after += before.slice(copied, document?.offsetAt(range.start)) + newText;
    copied = document?.offsetAt(range.end) ?? 0;
  }
  return { uri, document, version: document?.version, after: after + before.slice(copied) };
}
