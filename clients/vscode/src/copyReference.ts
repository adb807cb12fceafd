// "Copy as @ Reference", for a file, a folder or the selected lines.
import * as vscode from "vscode";

import { type ReferenceParams, referenceRequest } from "./protocol";
import type { Server } from "./server";

/** The editor's menu passes its file. The Explorer's passes the clicked and the selected ones. */
export async function copyReference(
  server: Server,
  clicked?: vscode.Uri,
  selected?: unknown,
): Promise<void> {
  const targets = Array.isArray(selected)
    ? (selected as vscode.Uri[]).map((uri) => ({ uri: uri.toString() }))
    : inEditor(clicked);
  if (!targets.length) {
    void vscode.window.showInformationMessage("Open a saved file to copy a reference to it.");
    return;
  }
  const client = await server.ready();
  if (client) {
    const answers = await Promise.all(
      targets.map((target) => client.sendRequest(referenceRequest, target)),
    );
    await vscode.env.clipboard.writeText(answers.map(({ text }) => text).join(" "));
    vscode.window.setStatusBarMessage("Copied the @ reference", 3000);
  }
}

function inEditor(clicked?: vscode.Uri): ReferenceParams[] {
  const editor = vscode.window.activeTextEditor;
  const file = clicked ?? editor?.document.uri;
  if (file?.scheme !== "file") {
    return [];
  }
  const uri = file.toString();
  if (editor?.document.uri.toString() !== uri || editor.selection.isEmpty) {
    return [{ uri }];
  }
  // A selection of whole lines ends at the start of the next one.
  const { start, end } = editor.selection;
  return [{ uri, lines: [start.line + 1, end.character === 0 ? end.line : end.line + 1] }];
}
