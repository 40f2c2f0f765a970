// A port, or a fix that reaches other files: previewed, and then written to the disk by the server.

import * as path from "node:path";
import * as vscode from "vscode";

import { type FileChange, STALE, confirm } from "./confirm";
import { type History, unsavedAmong } from "./history";
import type { Previews } from "./previews";
import type { Prepared, Recipe, Server } from "./server";

export async function previewChange(
  server: Server,
  previews: Previews,
  history: History,
  recipe: Recipe,
): Promise<void> {
  const prepared = await prepareFromSavedFiles(server, recipe);
  if (!prepared) return;
  for (const reason of prepared.skipped) {
    void vscode.window.showWarningMessage(`hiplint: Skipped ${reason}`);
  }
  const files = prepared.files.map((file) => ({ ...file, uri: vscode.Uri.parse(file.uri) }));
  if (files.length === 0) {
    void vscode.window.showInformationMessage(`hiplint: "${recipe.title}" would change nothing.`);
    return;
  }
  // The user's own file comes first, and the long generated headers last.
  const rank = ({ uri, before }: FileChange): number =>
    Number(before === null) - Number(uri.toString() === recipe.uri);
  files.sort((a, b) => rank(a) - rank(b));
  const effect = `This saves ${counted(files.length, "file")}, and one Undo takes it back.`;
  const question = `${recipe.title}? ${effect}${caveat(prepared.remaining)}`;
  if (!(await confirm(previews, recipe.title, question, files))) return;

  const uris = files.map(({ uri }) => uri);
  if (unsavedAmong(uris).length > 0) throw new Error(STALE);
  await history.apply(prepared.id, recipe.title, uris);
}

/** The server works from the disk. Returns nothing if the user would rather not save. */
async function prepareFromSavedFiles(server: Server, recipe: Recipe): Promise<Prepared | void> {
  let prepared: Prepared | undefined;
  for (;;) {
    const needed = [recipe.uri, ...(prepared?.files.map(({ uri }) => uri) ?? [])];
    const unsaved = unsavedAmong(needed.map((uri) => vscode.Uri.parse(uri)));
    if (prepared && unsaved.length === 0) return prepared;
    if (!(await save(unsaved, recipe.title))) return;
    prepared = await vscode.window.withProgress(
      { location: vscode.ProgressLocation.Window, title: `hiplint: ${recipe.title}` },
      () => server.prepareChange(recipe),
    );
  }
}

async function save(documents: vscode.TextDocument[], title: string): Promise<boolean> {
  if (documents.length === 0) return true;
  const names = documents.map(({ fileName }) => path.basename(fileName)).join(", ");
  const options = { modal: true, detail: `"${title}" works on the files as they are saved.` };
  const choice = await vscode.window.showWarningMessage(`Save ${names} first?`, options, "Save");
  if (!choice) return false;
  return (await Promise.all(documents.map((document) => document.save()))).every(Boolean);
}

export function caveat(remaining: number | null | undefined): string {
  if (!remaining) return "";
  return ` It leaves ${counted(remaining, "finding")} for you, here or in the file's headers.`;
}

function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}
