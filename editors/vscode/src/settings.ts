// VS Code's settings, in the terms of `hiplint.toml`.

import * as vscode from "vscode";

type Setting = string | string[];

/** The settings that override the project's. An empty one leaves the decision to the project. */
export function overrides(): Record<string, Setting> {
  const settings = vscode.workspace.getConfiguration("hiplint");
  const entries = ["targets", "rocm", "torch", "select", "ignore"].map((key): [string, Setting] => [
    key,
    settings.get<Setting>(key) ?? "",
  ]);
  return Object.fromEntries(entries.filter(([, value]) => value.length !== 0));
}

export function serverSettings(): Record<string, Setting | boolean> {
  const inlayHints = vscode.workspace.getConfiguration("hiplint").get<boolean>("inlayHints", false);
  return { ...overrides(), "inlay-hints": inlayHints };
}
