// Wires the server, the status item and the commands together.

import * as vscode from "vscode";

import { previewChange } from "./change";
import { explain } from "./explain";
import { FaultStatus } from "./faults";
import { fixAll } from "./fixAll";
import { History } from "./history";
import { port } from "./port";
import { Previews } from "./previews";
import { openReport } from "./report";
import { type Recipe, Server } from "./server";
import { RouteStatus } from "./status";

let server: Server | undefined;

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  const log = vscode.window.createOutputChannel("hiplint", { log: true });
  const status = new RouteStatus();
  const faults = new FaultStatus();
  const previews = new Previews();
  const running = (server = new Server(context.extensionPath, log, status, faults));
  const history = new History(running);

  context.subscriptions.push(
    log,
    status,
    faults,
    previews,
    history,
    command("hiplint.fixAll", () => fixAll(running)),
    command("hiplint.port", () => port(running, previews)),
    command("hiplint.previewChange", (recipe: Recipe) =>
      previewChange(running, previews, history, recipe),
    ),
    command("hiplint.undoChange", () => history.undo()),
    command("hiplint.redoChange", () => history.redo()),
    command("hiplint.explain", () => explain(running, previews)),
    command("hiplint.openReport", () => openReport(context.extensionPath)),
    command("hiplint.restart", () => running.restart()),
    vscode.commands.registerCommand("hiplint.showLog", (): void => log.show()),
    vscode.workspace.onDidGrantWorkspaceTrust(() => running.restart()),
    vscode.workspace.onDidChangeConfiguration(async (change): Promise<void> => {
      if (change.affectsConfiguration("hiplint.path")) await running.restart();
      else if (change.affectsConfiguration("hiplint")) await running.sendSettings();
    }),
  );
  await running.restart();
}

export async function deactivate(): Promise<void> {
  await server?.stop();
}

/** Registers a command whose failure is shown in our own words. */
function command<T>(id: string, run: (argument: T) => Promise<void>): vscode.Disposable {
  return vscode.commands.registerCommand(id, async (argument: T): Promise<void> => {
    try {
      await run(argument);
    } catch (error: unknown) {
      const reason = error instanceof Error ? error.message : String(error);
      void vscode.window.showErrorMessage(`hiplint: ${reason}`);
    }
  });
}
