// Writes out/: the extension as one file, and the licences of all that is in it.

import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { build } from "esbuild";

const { metafile } = await build({
  entryPoints: ["extension.mjs"],
  outfile: "out/extension.js",
  bundle: true,
  minify: true,
  platform: "node",
  target: "node20",
  external: ["vscode"],
  metafile: true,
});

const packages = Object.keys(metafile.inputs).map((path) => /.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? "..");
const licences = [...new Set(packages)].sort().flatMap((folder) => {
  const owner = folder === ".." ? "dzx" : folder.split("node_modules/").pop();
  const names = readdirSync(folder).filter((name) => /^licen[cs]e/i.test(name));
  return names.map((name) => `== ${owner} ==\n\n${readFileSync(`${folder}/${name}`, "utf8")}`);
});
writeFileSync("out/LICENSES.txt", licences.join("\n"));
