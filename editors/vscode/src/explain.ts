// The command that explains a rule, a name, or an error's number or message.

import * as vscode from "vscode";

import type { Previews } from "./previews";
import type { Server } from "./server";

export async function explain(server: Server, previews: Previews): Promise<void> {
  const query = await vscode.window.showInputBox({
    title: "hiplint: Explain",
    prompt: "An error's name, number or message, any other CUDA or HIP name, or a rule",
    placeHolder: "cudaErrorMemoryAllocation, 719, invalid device function, narrow-lane-mask",
    value: textAtCursor(),
  });
  if (!query?.trim()) return;
  const markdown = await server.explain(query);
  if (markdown === null) {
    void vscode.window.showInformationMessage("hiplint knows no such error, name or rule.");
    return;
  }
  await vscode.commands.executeCommand(
    "markdown.showPreviewToSide",
    previews.add("/hiplint.md", markdown),
  );
}

function textAtCursor(): string {
  const editor = vscode.window.activeTextEditor;
  if (!editor) return "";
  const { document, selection } = editor;
  const range = selection.isEmpty ? document.getWordRangeAtPosition(selection.active) : selection;
  return range ? document.getText(range) : "";
}
