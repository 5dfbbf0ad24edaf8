import type { Plugin } from "esbuild";
import { Buffer } from "node:buffer";
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { isBuiltin } from "node:module";
import { fileURLToPath } from "node:url";
import { bundleIslands, runEsbuild } from "./bundle.ts";
import { listModules, readStaticFiles } from "./source.ts";

export interface Build {
  root: URL;
  /** Files of the root; `main.ts` becomes `main.js`. */
  entryPoints: string[];
  /** Emptied first. Every file is written directly into it, so `import.meta.url` has one depth. */
  outdir: URL;
  /** Packages left in `node_modules`, such as those with native code. */
  external?: string[];
}

/** The text of a module that stands in for `source.ts`, with nothing left to scan, read or bundle. */
async function manifestModule(root: URL): Promise<string> {
  const quote = JSON.stringify;
  const modules = (folder: string): string =>
    listModules(root, folder).map(([name], index) => `${quote(name)}: ${folder}${index}`).join();
  const imports = (folder: string): string =>
    listModules(root, folder).map(([, path], index) => `import * as ${folder}${index} from ${quote(path)};`)
      .join("\n");
  const files = (contents: Record<string, Uint8Array>): string =>
    Object.entries(contents).map(([path, bytes]) =>
      `${quote(path)}: Buffer.from("${Buffer.from(bytes).toString("base64")}", "base64")`
    ).join();
  const bundle = await bundleIslands(listModules(root, "islands"));
  return `import { Buffer } from "node:buffer";
    ${imports("routes")}
    ${imports("islands")}
    export const readManifest = async () => ({
      routes: { ${modules("routes")} },
      islands: { ${modules("islands")} },
      files: { ${files(readStaticFiles(root))} },
      bundle: async () => ({ scripts: ${quote(bundle.scripts)}, files: { ${files(bundle.files)} } }),
    });`;
}

export async function buildProduction({ root, entryPoints, outdir, external }: Build): Promise<void> {
  const source = fileURLToPath(new URL("source.ts", import.meta.url));
  const contents = await manifestModule(root);
  const plugin: Plugin = {
    name: "production",
    setup(build): void {
      build.onLoad({ filter: /source\.ts$/ }, ({ path }) => path === source ? { contents } : undefined);
      // Deno 2.5 takes Node's modules only by their prefixed names.
      build.onResolve(
        { filter: /^[a-z_/0-9]+$/ },
        ({ path }) => isBuiltin(path) ? { path: `node:${path}`, external: true } : undefined,
      );
    },
  };
  const { outputFiles = [] } = await runEsbuild({
    entryPoints: entryPoints.map((file) => fileURLToPath(new URL(file, root))),
    outdir: fileURLToPath(outdir),
    entryNames: "[name]",
    platform: "node",
    target: "es2024",
    external,
    // Names stay, for the stack traces in the log.
    minifyWhitespace: true,
    minifySyntax: true,
    lineLimit: 500,
    write: false,
    plugins: [plugin],
    inject: [fileURLToPath(new URL("node_timers.ts", import.meta.url))],
    // CommonJS packages reach Node's modules through `require`.
    banner: {
      js: `import { createRequire as __require_from } from "node:module";
const require = __require_from(import.meta.url);`,
    },
  });
  rmSync(outdir, { recursive: true, force: true });
  mkdirSync(outdir, { recursive: true });
  for (const { path, text } of outputFiles) writeFileSync(path, hideLazyImports(text));
}

/** Deno reads every module that an `import()` names before it runs the first line, unless the name is computed. */
function hideLazyImports(script: string): string {
  return script.replace(/\bimport\(\s*("\.\/[\w.-]+\.js")\s*\)/g, "import(String($1))");
}
