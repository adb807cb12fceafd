// Markdown has quick suggestions off, so a list that a typo closed would stay closed.
import * as vscode from "vscode";
import { CompletionRequest, type LanguageClient } from "vscode-languageclient/node";

import { SELECTOR } from "./relevance";

export async function reopenSuggestions(
  client: LanguageClient,
  { document, contentChanges, reason }: vscode.TextDocumentChangeEvent,
): Promise<void> {
  const [change] = contentChanges;
  const isDeletion = contentChanges.length === 1 && change?.text === "" && reason === undefined;
  if (!isDeletion || !vscode.languages.match(SELECTOR, document)) {
    return;
  }
  const position = change.range.start;
  if (!document.lineAt(position).text.slice(0, position.character).includes("@")) {
    return;
  }
  // Asking first keeps VS Code's own word list from opening in prose.
  const answer = await client.sendRequest(
    CompletionRequest.type,
    client.code2ProtocolConverter.asTextDocumentPositionParams(document, position),
  );
  const items = Array.isArray(answer) ? answer : answer?.items;
  const editor = vscode.window.activeTextEditor;
  if (items?.length && editor?.document === document && editor.selection.active.isEqual(position)) {
    await vscode.commands.executeCommand("editor.action.triggerSuggest", { auto: true });
  }
}
