// VS Code leaves the files that a rename or a fix changes unsaved, in background tabs. Their
// warnings would go, while Claude Code still reads the broken text.
import * as vscode from "vscode";

import { withoutLinks } from "./wording";

export const SAVE_COMMAND = "atref.saveFixed";

interface Edited {
  uri: vscode.Uri;
  /** What the edit makes of the file. With any other text, it was discarded or typed over. */
  text: string;
  wasClean: boolean;
}

export class Saving {
  /** By a rename that is on offer. */
  private offered: Edited[] = [];
  private savesItself = false;
  /** By a rename that took place. A moved file gets its unsaved text back a moment later. */
  private due = new Map<string, string>();

  /** After F2, VS Code saves every edited file if `files.refactoring.autoSave` is on. */
  async noteRename(edit: vscode.WorkspaceEdit | null | undefined, isF2: boolean): Promise<void> {
    if (edit) {
      this.offered = await Promise.all(edit.entries().map(([uri, edits]) => edited(uri, edits)));
      this.savesItself = isF2 && maySave();
    }
  }

  async renamed({ files }: vscode.FileRenameEvent): Promise<void> {
    const offered = this.offered.map((each) => ({ ...each, uri: moved(each.uri, files) }));
    const saved = offered.filter((each) => each.wasClean && maySave());
    this.offered = [];
    this.due = new Map(saved.map(({ uri, text }) => [uri.toString(), text]));
    const left: vscode.TextDocument[] = [];
    for (const each of offered) {
      const document = await vscode.workspace.openTextDocument(each.uri);
      await this.saveIfDue(document);
      if (document.isDirty && document.getText() === each.text) {
        left.push(document);
      }
    }
    if (!this.savesItself) {
      await offerToSave(left);
    }
  }

  async saveIfDue(document: vscode.TextDocument): Promise<void> {
    const key = document.uri.toString();
    if (document.isDirty && this.due.has(key) && this.due.get(key) === document.getText()) {
      this.due.delete(key);
      await document.save();
    }
  }
}

/** Has a fix that changes another file save it afterwards. */
export function saveAfter(action: vscode.CodeAction | vscode.Command, own: vscode.Uri): void {
  if (action instanceof vscode.CodeAction && !action.command) {
    const [other] = action.edit?.entries().find(([uri]) => !isSame(uri, own)) ?? [];
    if (other) {
      const wasClean = !vscode.workspace.textDocuments.some(
        (each) => each.isDirty && isSame(each.uri, other),
      );
      action.command = { command: SAVE_COMMAND, title: "Save", arguments: [other, wasClean] };
    }
  }
}

export async function saveFixed(uri: vscode.Uri, wasClean: boolean): Promise<void> {
  const document = await vscode.workspace.openTextDocument(uri);
  if (wasClean && maySave()) {
    await document.save();
  } else {
    void offerToSave([document]);
  }
}

async function offerToSave(documents: vscode.TextDocument[]): Promise<void> {
  const isAutomatic = vscode.workspace.getConfiguration("files").get("autoSave") === "afterDelay";
  if (documents.length && !isAutomatic) {
    const names = documents.map(({ uri }) => vscode.workspace.asRelativePath(uri)).join(", ");
    const message = `Claude Code will not see this change until you save ${names}.`;
    if (await vscode.window.showWarningMessage(withoutLinks(message), "Save")) {
      await Promise.all(documents.map(async (document) => document.save()));
    }
  }
}

function maySave(): boolean {
  return vscode.workspace.getConfiguration("files").get("refactoring.autoSave", true);
}

async function edited(uri: vscode.Uri, edits: vscode.TextEdit[]): Promise<Edited> {
  const document = await vscode.workspace.openTextDocument(uri);
  let text = document.getText();
  for (const { range, newText } of edits.sort((a, b) => b.range.start.compareTo(a.range.start))) {
    const [start, end] = [document.offsetAt(range.start), document.offsetAt(range.end)];
    text = text.slice(0, start) + newText + text.slice(end);
  }
  return { uri, text, wasClean: !document.isDirty };
}

function moved(uri: vscode.Uri, moves: vscode.FileRenameEvent["files"]): vscode.Uri {
  const move = moves.find(({ oldUri }) => `${uri.path}/`.startsWith(`${oldUri.path}/`));
  return move ? uri.with({ path: move.newUri.path + uri.path.slice(move.oldUri.path.length) }) : uri;
}

function isSame(first: vscode.Uri, second: vscode.Uri): boolean {
  return first.toString() === second.toString();
}
