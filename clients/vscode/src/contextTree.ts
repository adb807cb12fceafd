// How the nodes of the context look in a tree.
import * as vscode from "vscode";

import type { ContextNode } from "./protocol";

const ICONS = {
  group: undefined,
  loaded: new vscode.ThemeIcon("check", new vscode.ThemeColor("testing.iconPassed")),
  waiting: new vscode.ThemeIcon("clock"),
  skipped: new vscode.ThemeIcon("warning", new vscode.ThemeColor("list.warningForeground")),
};

export class ContextTree implements vscode.TreeDataProvider<ContextNode> {
  private readonly changed = new vscode.EventEmitter<undefined>();
  readonly onDidChangeTreeData = this.changed.event;
  private roots: ContextNode[] = [];

  show(roots: ContextNode[]): void {
    this.roots = roots;
    this.changed.fire(undefined);
  }

  getChildren(node?: ContextNode): ContextNode[] {
    return node?.children ?? this.roots;
  }

  getTreeItem(node: ContextNode): vscode.TreeItem {
    const { Expanded, None } = vscode.TreeItemCollapsibleState;
    const item = new vscode.TreeItem(node.label, node.children.length ? Expanded : None);
    const cost = node.tokens === null ? "" : tokenCount(node.tokens);
    item.description = [cost, node.description].filter(Boolean).join(" · ");
    item.tooltip = `${node.label}\n${item.description}`;
    item.iconPath = ICONS[node.state];
    if (node.uri) {
      const selection =
        node.line === null ? undefined : new vscode.Range(node.line, 0, node.line, 0);
      const target = [vscode.Uri.parse(node.uri), { selection }];
      item.command = { command: "vscode.open", title: "Open", arguments: target };
    }
    return item;
  }
}

export function tokenCount(tokens: number): string {
  return `~${tokens.toLocaleString("en")} ${tokens === 1 ? "token" : "tokens"}`;
}
