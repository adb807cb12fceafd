// Which server runs: the setting's, the one on PATH, or the one that the extension carries.
import * as vscode from "vscode";

import { PrivateEnvironment } from "./privateEnvironment";
import { type Program, programFromSetting, programsOnPath } from "./programs";
import { findPython } from "./python";

export function findServer(extension: vscode.ExtensionContext): Program | undefined {
  const command = programFromSetting("serverPath") ?? programsOnPath("atref")[0];
  if (command) {
    return { command, args: [] };
  }
  const environment = new PrivateEnvironment(extension);
  return environment.isInstalled ? environment.server : undefined;
}

/** Resolves to whether the carried server is now installed. */
export async function offerInstall(
  extension: vscode.ExtensionContext,
  log: vscode.LogOutputChannel,
): Promise<boolean> {
  const python = await findPython();
  const answer = await vscode.window.showInformationMessage(
    "atref's language server is not on PATH. Install the copy that this extension carries? " +
      "It goes in a private environment, and pip downloads its dependencies.",
    "Install",
    "Not now",
  );
  if (answer !== "Install") {
    return false;
  }
  const environment = new PrivateEnvironment(extension);
  if (environment.isInstalled) {
    return true; // Another window got there first.
  }
  const location = vscode.ProgressLocation.Notification;
  const options = { location, title: "Installing atref's language server", cancellable: true };
  await vscode.window.withProgress(options, async (_progress, token) => {
    const abort = new AbortController();
    token.onCancellationRequested(() => {
      abort.abort();
    });
    await environment.install(python, log, abort.signal).catch((cause: unknown) => {
      if (!token.isCancellationRequested) {
        throw new Error("atref's language server could not be installed.", { cause });
      }
    });
  });
  return environment.isInstalled;
}
