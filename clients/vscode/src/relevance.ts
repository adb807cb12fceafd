// What can be told from names alone. The server has the last word on every file.
import { existsSync } from "node:fs";
import path from "node:path";

import * as vscode from "vscode";

const MARKDOWN_LANGUAGES = ["markdown", "instructions", "chatagent", "skill", "prompt"];
const PROJECT_MARKERS = [
  "CLAUDE.md",
  "CLAUDE.local.md",
  "AGENTS.md",
  ".claude",
  ".claude-plugin",
  ".mulmoterminal.json",
  ".mulmoterminal.local.json",
  ".atref.toml",
];
/** The prompts that Ctrl+G opens. */
export const DRAFTS = "**/claude-prompt-*.md";
const CLAUDE_FILES = byPattern(
  "**/{CLAUDE,CLAUDE.local,AGENTS,SKILL,Claude,claude}.md",
  DRAFTS,
  "**/*.{prompt,prompt.md}",
  "**/.claude/{commands,agents,rules}/**/*.md",
  "**/.claude/settings*.json",
  "**/.mulmoterminal*.json",
  "**/.mulmoterminal/config.json",
  "**/.atref.toml",
);

/** The files that a running server hears of without being asked. */
export const SELECTOR = [
  ...MARKDOWN_LANGUAGES.map((language) => ({ scheme: "file", language })),
  ...byPattern("**/repo.json"),
  ...CLAUDE_FILES,
];

export function isWorthStarting(): boolean {
  const { textDocuments, workspaceFolders = [] } = vscode.workspace;
  return (
    textDocuments.some((document) => vscode.languages.match(CLAUDE_FILES, document)) ||
    workspaceFolders.some(({ uri }) =>
      PROJECT_MARKERS.some((name) => existsSync(path.join(uri.fsPath, name))),
    )
  );
}

function byPattern(...patterns: string[]): { scheme: string; pattern: string }[] {
  return patterns.map((pattern) => ({ scheme: "file", pattern }));
}
