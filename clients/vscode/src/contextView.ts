// The "Claude context" view and the total in the status bar, kept current.
import path from "node:path";

import * as vscode from "vscode";

import { ContextTree, tokenCount } from "./contextTree";
import { type Context, contextRequest } from "./protocol";
import type { Server } from "./server";

const VIEW = "atref.context";

export class ContextView implements vscode.Disposable {
  private readonly tree = new ContextTree();
  private readonly view = vscode.window.createTreeView(VIEW, { treeDataProvider: this.tree });
  private readonly status = vscode.window.createStatusBarItem(
    "tokens",
    vscode.StatusBarAlignment.Right,
  );
  /** The file whose start folder is shown. */
  private subject?: vscode.Uri;
  private latestRequest = 0;

  constructor(
    private readonly server: Server,
    private readonly log: vscode.LogOutputChannel,
  ) {
    this.status.name = "Claude context";
    this.status.command = "atref.showContext";
  }

  /** A file from outside the workspace, opened from the tree perhaps, keeps the view as it is. */
  follow(editor: vscode.TextEditor | undefined): void {
    const uri = editor?.document.uri;
    const { workspace } = vscode;
    if (
      uri?.scheme === "file" &&
      (!workspace.workspaceFolders || workspace.getWorkspaceFolder(uri))
    ) {
      this.subject = uri;
      void this.refresh();
    }
  }

  async reveal(uri?: string): Promise<void> {
    if (await this.server.ready()) {
      this.subject = uri ? vscode.Uri.parse(uri) : this.subject;
      await this.refresh();
      await vscode.commands.executeCommand(`${VIEW}.focus`);
    }
  }

  async refresh(): Promise<void> {
    const request = ++this.latestRequest;
    const context = await this.server.client
      ?.sendRequest(contextRequest, { uri: this.subject?.toString() })
      .catch((error: unknown) => {
        this.log.warn(String(error));
        return undefined;
      });
    if (request === this.latestRequest) {
      this.show(context);
    }
  }

  dispose(): void {
    this.view.dispose();
    this.status.dispose();
  }

  private show(context: Context | undefined): void {
    this.tree.show(context?.nodes ?? []);
    this.view.description = context && path.basename(context.startDir);
    this.view.message = context?.nodes.length === 0 ? "No memory file loads here." : undefined;
    if (!context) {
      this.status.hide();
      return;
    }
    const total = tokenCount(context.tokens);
    const skipped = context.skipped ? `, ${String(context.skipped)} skipped` : "";
    this.status.text = `$(mention) ${total}${skipped}`;
    this.status.tooltip = `Claude Code loads ${total} when it starts in ${context.startDir}`;
    this.status.show();
  }
}
