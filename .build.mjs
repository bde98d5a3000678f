import { chmodSync, rmSync } from "node:fs";
import { build } from "esbuild";

rmSync("dist", { recursive: true, force: true });

// Bundled, because loading a hundred small modules would cost more than a scan. Split, so that each command loads
// only what it uses.
await build({
  entryPoints: ["src/bin.ts"],
  outdir: "dist",
  chunkNames: "chunks/[name]-[hash]",
  bundle: true,
  splitting: true,
  format: "esm",
  platform: "node",
  target: "node20",
  mainFields: ["module", "main"],
  external: ["systeminformation"],
  // The CommonJS dependencies call require().
  banner: {
    js: 'import { createRequire as __createRequire } from "node:module"; const require = __createRequire(import.meta.url);',
  },
  logLevel: "warning",
});

chmodSync("dist/bin.js", 0o755);
