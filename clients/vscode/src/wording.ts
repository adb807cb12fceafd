// Numbers and other people's text, as the extension shows them.

export function about(tokens: number): string {
  return `~${tokens.toLocaleString("en")}`;
}

export function tokenCount(tokens: number): string {
  return `${about(tokens)} ${tokens === 1 ? "token" : "tokens"}`;
}

/** In a notification, `[a](command:b)` in a file's name would become a button. */
export function withoutLinks(text: string): string {
  return text.replaceAll("](", "]\\u0028");
}
