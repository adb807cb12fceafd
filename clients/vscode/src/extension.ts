import { commands, type ExtensionContext, type Uri, window, workspace } from "vscode";

import { ContextView } from "./contextView";
import { copyReference } from "./copyReference";
import { isWorthStarting } from "./relevance";
import { reopenSuggestions } from "./reopenSuggestions";
import { Server } from "./server";

let active: Server | undefined;

export function activate(extension: ExtensionContext): void {
  const log = window.createOutputChannel("atref", { log: true });
  const server = (active = new Server(extension, log));
  const view = new ContextView(server, log);

  const startIfWorthIt = () => {
    if (!server.isWanted && isWorthStarting()) {
      void server.restart();
    }
  };
  const restartIfWanted = () => {
    if (server.isWanted) {
      void server.restart();
    }
  };

  extension.subscriptions.push(
    log,
    view,
    commands.registerCommand("atref.restart", () => server.restart()),
    commands.registerCommand("atref.showLog", () => {
      log.show();
    }),
    commands.registerCommand("atref.showContext", (uri?: string) => view.reveal(uri)),
    commands.registerCommand("atref.copyReference", (clicked?: Uri, selected?: unknown) =>
      copyReference(server, clicked, selected),
    ),
    server.onDidChange(() => {
      void commands.executeCommand("setContext", "atref.running", server.client !== undefined);
      void view.refresh();
      server.joinVisibleBuffers();
    }),
    window.onDidChangeActiveTextEditor((editor) => {
      view.follow(editor);
    }),
    window.onDidChangeVisibleTextEditors(() => {
      server.joinVisibleBuffers();
    }),
    workspace.onDidChangeTextDocument((event) => {
      if (server.client) {
        reopenSuggestions(server.client, event).catch((error: unknown) => {
          log.debug(String(error));
        });
      }
    }),
    workspace.onDidOpenTextDocument(startIfWorthIt),
    workspace.onDidChangeWorkspaceFolders(startIfWorthIt),
    workspace.onDidGrantWorkspaceTrust(restartIfWanted),
    workspace.onDidChangeConfiguration((event) => {
      if (["atref.serverPath", "atref.pythonPath"].some((key) => event.affectsConfiguration(key))) {
        restartIfWanted();
      } else if (event.affectsConfiguration("atref")) {
        server.announceSettings();
      }
    }),
  );
  view.follow(window.activeTextEditor);
  startIfWorthIt();
}

export function deactivate(): Promise<void> | undefined {
  return active?.stop();
}
