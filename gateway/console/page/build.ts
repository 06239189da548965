// Bundles the page, and writes it as the C++ definition of Assets(). Usage: node build.ts OUTPUT.cc
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, extname, join } from "node:path";
import { gzipSync } from "node:zlib";
import { build } from "esbuild";

const here = import.meta.dirname;
const types: Record<string, string> = {
  ".css": "text/css",
  ".js": "text/javascript",
  ".svg": "image/svg+xml",
  ".txt": "text/plain",
  "": "text/html",
};

const bundle = await build({
  absWorkingDir: here,
  entryPoints: ["main.tsx"],
  outdir: "/",
  bundle: true,
  minify: true,
  format: "esm",
  target: "es2022",
  metafile: true,
  write: false,
});

function licenseOf(folder: string): string {
  const file = readdirSync(join(here, folder)).find((name) => /^licen[cs]e/i.test(name));
  if (!file) throw new Error(`${folder} has no licence`);
  return `${folder.replace("node_modules/", "")}\n\n${readFileSync(join(here, folder, file), "utf8")}`;
}

const packages = Object.keys(bundle.metafile.inputs).flatMap(
  (path) => path.match(/^node_modules\/(?:@[^/]+\/)?[^/]+/) ?? [],
);
const assets: [string, Uint8Array | string][] = [
  ["/", readFileSync(join(here, "index.html"))],
  ["/icon.svg", readFileSync(join(here, "icon.svg"))],
  ["/licenses.txt", [...new Set(packages)].sort().map(licenseOf).join("\n\n")],
  ...bundle.outputFiles.map((file): [string, Uint8Array] => [`/${basename(file.path)}`, file.contents]),
];

writeFileSync(
  process.argv[2] ?? 1,
  `#include "gateway/console/assets.h"
namespace skep::gateway::console {
${assets.map(([, content], i) => `constexpr unsigned char kBytes${i}[] = {${gzipSync(content).join()}};`).join("\n")}
constexpr Asset kAssets[] = {
${assets.map(([path], i) => `{"${path}", "${types[extname(path)]}; charset=utf-8", kBytes${i}},`).join("\n")}
};
std::span<const Asset> Assets() { return kAssets; }
}
`,
);
