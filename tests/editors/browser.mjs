// Lends a Chromium page to vscode.py. Each line in is a call of Playwright's, each line out its
// result. Arguments: the browser's path, the origin that it may reach, and a time limit in ms.
import { createRequire } from "node:module";
import { createInterface } from "node:readline";

const require = createRequire(new URL("../../clients/vscode/", import.meta.url));
const [executablePath, origin, patienceMs] = process.argv.slice(2);

const browser = await require("playwright-core").chromium.launch({
  executablePath,
  args: [
    "--disable-gpu",
    "--disable-quic",
    `--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE ${new URL(origin).hostname}`,
  ],
});
const page = await browser.newPage({
  viewport: { width: 1100, height: 620 },
  permissions: ["clipboard-read", "clipboard-write"],
});
page.setDefaultTimeout(Number(patienceMs));

const devices = { page, keyboard: page.keyboard, mouse: page.mouse };
for await (const line of createInterface({ input: process.stdin })) {
  const [target, method, ...args] = JSON.parse(line);
  try {
    const value = await (devices[target] ?? page.locator(target))[method](...args);
    const isHandle = ["goto", "screenshot"].includes(method);
    console.log(JSON.stringify({ value: isHandle ? null : value }));
  } catch (error) {
    console.log(JSON.stringify({ error: String(error) }));
  }
}
await browser.close();
