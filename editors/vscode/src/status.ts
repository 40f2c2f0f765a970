// The status item that shows how the active file reaches the HIP compiler.

import * as vscode from "vscode";

/** The parameters of `hiplint/route`. A file that has nothing to do with GPUs has no route. */
export interface RouteParams {
  uri: string;
  route: string | null;
  reason: string | null;
}

export class RouteStatus implements vscode.Disposable {
  private readonly item: vscode.StatusBarItem;
  private readonly routes = new Map<string, RouteParams>();
  private readonly listeners: vscode.Disposable[];

  constructor() {
    this.item = vscode.window.createStatusBarItem("route", vscode.StatusBarAlignment.Right);
    this.item.name = "hiplint Route";
    this.item.command = {
      title: "Show hiplint's commands",
      command: "workbench.action.quickOpen",
      arguments: [">hiplint: "],
    };
    this.listeners = [
      vscode.window.onDidChangeActiveTextEditor(() => this.show()),
      vscode.workspace.onDidCloseTextDocument(({ uri }) => this.routes.delete(uri.toString())),
    ];
  }

  update(params: RouteParams): void {
    this.routes.set(params.uri, params);
    this.show();
  }

  clear(): void {
    this.routes.clear();
    this.show();
  }

  dispose(): void {
    vscode.Disposable.from(this.item, ...this.listeners).dispose();
  }

  private show(): void {
    const known = this.routes.get(vscode.window.activeTextEditor?.document.uri.toString() ?? "");
    if (!known?.route) return this.item.hide();
    this.item.text = `hiplint: ${known.route}`;
    this.item.tooltip = `This file's route to the HIP compiler is "${known.route}": ${known.reason}`;
    this.item.show();
  }
}
