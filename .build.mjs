import { chmodSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { build } from "esbuild";

const { dependencies } = JSON.parse(readFileSync("package.json", "utf8"));
const NEEDED_BY_EVERY_LISTING = ["commander", "jsonc-parser", "picocolors", "string-width"];

rmSync("dist", { recursive: true, force: true });

// One CommonJS file, because starting Node's ES module loader and finding a hundred small files would cost more than
// scanning a thousand processes. Other packages stay outside, and are loaded when used.
await build({
  entryPoints: ["src/bin.ts"],
  outdir: "dist",
  bundle: true,
  format: "cjs",
  platform: "node",
  target: "node20",
  supported: { "dynamic-import": false },
  mainFields: ["module", "main"],
  external: Object.keys(dependencies).filter((name) => !NEEDED_BY_EVERY_LISTING.includes(name)),
  minifyWhitespace: true,
  lineLimit: 160,
  logLevel: "warning",
});
writeFileSync("dist/package.json", '{ "type": "commonjs" }\n');
chmodSync("dist/bin.js", 0o755);
