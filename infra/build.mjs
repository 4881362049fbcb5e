import { chmodSync, cpSync, rmSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { execaSync } from "execa";

const root = fileURLToPath(new URL("..", import.meta.url));
const dist = join(root, "dist");

// tsc never removes the output of a source file that is gone.
rmSync(dist, { recursive: true, force: true });

const compiler = execaSync("tsc", ["-p", "tsconfig.build.json"], {
  cwd: root,
  preferLocal: true,
  stdio: "inherit",
  reject: false,
});
if (compiler.failed) {
  console.error(compiler.shortMessage);
  process.exit(compiler.exitCode ?? 1);
}

// Styles, scripts, images and SQL are read at run time from beside the module that uses them.
cpSync(join(root, "src"), dist, { recursive: true, filter: (path) => !/\.[cm]?tsx?$/.test(path) });
chmodSync(join(dist, "cli/main.js"), 0o755);
