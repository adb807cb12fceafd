// Builds dist/atref.vsix from the sources and the wheel in dist/.
import { copyFile, mkdir, readdir, readFile, rm } from "node:fs/promises";
import path from "node:path";

import { createVSIX } from "@vscode/vsce";
import { build } from "esbuild";

const root = path.dirname(import.meta.dirname);
const out = path.join(root, "out");
const dist = path.join(root, "..", "..", "dist");

const { version } = JSON.parse(await readFile(path.join(root, "package.json"), "utf8"));
const built = await readdir(dist).catch(() => []);
const wheel = built.find((name) => name.startsWith(`atref-${version}-`) && name.endsWith(".whl"));
if (!wheel) {
  throw new Error(`No atref ${version} wheel in ${dist}. Run "python -m build --wheel" first.`);
}

await rm(out, { recursive: true, force: true });
await mkdir(out);
await copyFile(path.join(dist, wheel), path.join(out, wheel));
await build({
  entryPoints: [path.join(root, "src", "extension.ts")],
  outdir: out,
  bundle: true,
  minify: true,
  platform: "node",
  target: "node20",
  external: ["vscode"],
});
await createVSIX({
  cwd: root,
  packagePath: path.join(dist, "atref.vsix"),
  dependencies: false,
  allowMissingRepository: true,
  skipLicense: true,
});
