// Asks whether to apply what a preview shows.

import * as vscode from "vscode";

let questions = 0;

/**
 * A notification hides itself while the user is still reading, so the status bar has a button too.
 * Closing the preview means no.
 */
export function confirm(
  question: string,
  isPreview: (tab: vscode.Tab) => boolean,
): Promise<boolean> {
  return new Promise((resolve) => {
    const button = vscode.window.createStatusBarItem(vscode.StatusBarAlignment.Left);
    const command = `_hiplint.confirm${questions++}`;
    const parts = vscode.Disposable.from(
      button,
      vscode.commands.registerCommand(command, () => answer(true)),
      vscode.window.tabGroups.onDidChangeTabs(
        ({ closed }) => closed.some(isPreview) && answer(false),
      ),
    );
    function answer(isYes: boolean): void {
      parts.dispose();
      resolve(isYes);
    }
    button.text = "$(check) Apply the port";
    button.tooltip = question;
    button.command = command;
    button.backgroundColor = new vscode.ThemeColor("statusBarItem.warningBackground");
    button.show();
    void vscode.window.showInformationMessage(question, "Apply", "Cancel").then((choice) => {
      if (choice) answer(choice === "Apply");
    });
  });
}
