// What the server adds to the Language Server Protocol.
import { NotificationType, RequestType } from "vscode-languageclient/node";

export interface ContextNode {
  label: string;
  /** For a skipped node, the reason. */
  description: string;
  state: "group" | "loaded" | "waiting" | "skipped";
  tokens: number | null;
  /** For a skipped node, the file that holds the reference. */
  uri: string | null;
  /** 0-based. */
  line: number | null;
  children: ContextNode[];
}

export interface Context {
  startDir: string;
  tokens: number;
  skipped: number;
  nodes: ContextNode[];
}

export interface ReferenceParams {
  uri: string;
  /** First and last, 1-based. */
  lines?: [number, number];
}

export const contextRequest = new RequestType<{ uri?: string }, Context, void>("atref/context");
export const contextChanged = new NotificationType<unknown>("atref/contextChanged");
export const isBufferRequest = new RequestType<{ uri: string }, boolean, void>("atref/isBuffer");
export const referenceRequest = new RequestType<ReferenceParams, { text: string }, void>(
  "atref/reference",
);
