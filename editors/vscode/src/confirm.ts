// Shows what a change would do, and asks whether to apply it.

import * as vscode from "vscode";

import type { Previews } from "./previews";

/** One file of a change. `before` is null for a file that it creates. */
export interface FileChange {
  uri: vscode.Uri;
  before: string | null;
  after: string;
}

type Answer = "yes" | "no" | "stale";

export const STALE = "A file changed after the preview was made, so nothing was applied.";

/** Withdraws the question that is open, and waits for its preview to close. */
let withdraw: (() => Promise<unknown>) | undefined;
let questions = 0;

/** Throws if one of the files changes while the question is open. */
export async function confirm(
  previews: Previews,
  title: string,
  question: string,
  files: FileChange[],
): Promise<boolean> {
  await withdraw?.();
  const isPreview = (tab: vscode.Tab): boolean =>
    !(tab.input instanceof vscode.TabInputText) && tab.label.startsWith(title);
  const sides = files.map(({ uri, before, after }) => [
    uri,
    before === null ? undefined : previews.add(uri.path, before),
    previews.add(uri.path, after),
  ]);
  await vscode.commands.executeCommand("vscode.changes", title, sides);

  const newer = new vscode.EventEmitter<void>();
  const answered = ask(question, files, isPreview, newer.event).then(async (answer) => {
    const { tabGroups } = vscode.window;
    await tabGroups.close(tabGroups.all.flatMap((group) => group.tabs).filter(isPreview));
    return answer;
  });
  withdraw = () => (newer.fire(), answered);
  const answer = await answered;
  if (answer === "stale") throw new Error(STALE);
  return answer === "yes";
}

/**
 * A notification hides itself while the user is still reading, so the status bar has a button too.
 * Closing the preview means no.
 */
function ask(
  question: string,
  files: FileChange[],
  isPreview: (tab: vscode.Tab) => boolean,
  onWithdrawn: vscode.Event<void>,
): Promise<Answer> {
  return new Promise((resolve) => {
    const button = vscode.window.createStatusBarItem(vscode.StatusBarAlignment.Left);
    const command = `_hiplint.confirm${questions++}`;
    const uris = new Set(files.map(({ uri }) => uri.toString()));
    const onChange = (uri: vscode.Uri): unknown => uris.has(uri.toString()) && answer("stale");
    const parts = vscode.Disposable.from(
      button,
      vscode.commands.registerCommand(command, () => answer("yes")),
      onWithdrawn(() => answer("no")),
      vscode.window.tabGroups.onDidChangeTabs(
        ({ closed }) => closed.some(isPreview) && answer("no"),
      ),
      vscode.workspace.onDidChangeTextDocument(
        ({ document, contentChanges }) => contentChanges.length > 0 && onChange(document.uri),
      ),
    );
    let isOpen = true;
    function answer(given: Answer): void {
      isOpen = false;
      parts.dispose();
      resolve(given);
    }
    button.text = "$(check) Apply the change";
    button.tooltip = question;
    button.command = command;
    button.backgroundColor = new vscode.ThemeColor("statusBarItem.warningBackground");
    button.show();
    // An extension cannot take a notification back, so one that has outlived its preview says so.
    void vscode.window.showInformationMessage(question, "Apply", "Cancel").then((choice) => {
      if (isOpen && choice) answer(choice === "Apply" ? "yes" : "no");
      else if (choice === "Apply")
        void vscode.window.showWarningMessage("hiplint: That preview is closed, so this did nothing.");
    });
  });
}
