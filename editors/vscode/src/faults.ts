// The status item that stays for as long as some settings are wrong.

import * as vscode from "vscode";

/** One entry of `hiplint/faults`. A fault in the editor's own settings has no place. */
export interface Fault {
  message: string;
  uri?: string;
  line?: number;
}

export class FaultStatus implements vscode.Disposable {
  private readonly item = vscode.window.createStatusBarItem(
    "faults",
    vscode.StatusBarAlignment.Right,
  );

  constructor() {
    this.item.name = "hiplint Settings";
    this.item.text = "$(error) hiplint: bad settings";
    this.item.backgroundColor = new vscode.ThemeColor("statusBarItem.errorBackground");
  }

  update(faults: Fault[]): void {
    const [first] = faults;
    if (!first) return this.item.hide();
    this.item.tooltip = faults.map(describe).join("\n\n");
    this.item.command = commandToMend(first);
    this.item.show();
  }

  dispose(): void {
    this.item.dispose();
  }
}

function describe({ uri, line = 0, message }: Fault): string {
  if (!uri) return message;
  return `${vscode.workspace.asRelativePath(vscode.Uri.parse(uri))}:${line + 1}: ${message}`;
}

function commandToMend({ uri, line = 0 }: Fault): vscode.Command {
  const title = "Open the settings";
  if (!uri) return { title, command: "workbench.action.openSettings", arguments: ["hiplint"] };
  const selection = new vscode.Range(line, 0, line, 0);
  return { title, command: "vscode.open", arguments: [vscode.Uri.parse(uri), { selection }] };
}
