import { expect, test } from "vitest";
import { runFoyer } from "../support/program.ts";

// A promise's callback has an async id only while promises are hooked.
const PROBE = `
  import { executionAsyncId } from "node:async_hooks";
  import { jsx } from "${new URL("../../node_modules/hono/dist/jsx/index.js", import.meta.url)}";
  const exit = process.exit;
  process.exit = () => {
    process.exit = exit;
    jsx("p", {}).toString();
    Promise.resolve().then(() => console.log("async id", executionAsyncId()));
  };`;

test("rendering a page does not make the program hook every promise", async () => {
  const NODE_OPTIONS = `--import=data:text/javascript,${encodeURIComponent(PROBE)}`;
  const { stdout } = await runFoyer(["serve"], { NODE_OPTIONS, PORT: "not a port" });
  expect(stdout).toBe("async id 0");
});
