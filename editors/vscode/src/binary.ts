// Decides which `hiplint` runs.

import * as fs from "node:fs";
import * as os from "node:os";
import * as path from "node:path";
import * as vscode from "vscode";

const NAME = process.platform === "win32" ? "hiplint.exe" : "hiplint";

/**
 * The one that `hiplint.path` names, else the one on `PATH`, else the extension's own. A workspace
 * that is not trusted has no say in this, so it always gets the last.
 */
export function findBinary(extensionPath: string): string {
  const bundled = path.join(extensionPath, "bin", NAME);
  if (!vscode.workspace.isTrusted) {
    if (isProgram(bundled)) return bundled;
    throw new Error(
      "This build of the extension has no binary, and `hiplint.path` is not used in Restricted Mode.",
    );
  }
  const setting = vscode.workspace.getConfiguration("hiplint").get<string>("path", "").trim();
  const found = (setting ? placesOf(setting) : [...onPath(NAME), bundled]).find(isProgram);
  if (found) return found;
  throw new Error(
    setting
      ? `The setting \`hiplint.path\` is "${setting}", but there is no such program.`
      : "There is no hiplint binary on the PATH. Install it, or name it in the setting `hiplint.path`.",
  );
}

function placesOf(setting: string): string[] {
  const folder = vscode.workspace.workspaceFolders?.[0]?.uri.fsPath ?? os.homedir();
  const expanded = setting
    .replace(/^~(?=[/\\])/, () => os.homedir())
    .replace("${workspaceFolder}", () => folder);
  const places = /[/\\]/.test(expanded) ? [path.resolve(folder, expanded)] : onPath(expanded);
  return process.platform === "win32" ? places.flatMap((place) => [place, `${place}.exe`]) : places;
}

function onPath(name: string): string[] {
  const folders = (process.env.PATH ?? "").split(path.delimiter);
  return folders
    .filter((folder) => path.isAbsolute(folder))
    .map((folder) => path.join(folder, name));
}

function isProgram(file: string): boolean {
  try {
    fs.accessSync(file, fs.constants.X_OK);
    return fs.statSync(file).isFile();
  } catch {
    return false;
  }
}
