import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { HOST, launch, type Place, type Server } from "./server.ts";

const FRONT = fileURLToPath(new URL("./clickhouse-front/main.ts", import.meta.url));

/** Starts chDB behind ClickHouse's HTTP interface. For tests only: it is not a ClickHouse server. */
export async function startClickHouse(place: Place): Promise<Server> {
  const url = `http://${HOST}:${place.port}`;
  await mkdir(place.folder, { recursive: true });
  return launch(place, {
    name: "The ClickHouse front",
    url,
    program: process.execPath,
    args: ["--import", "tsx", FRONT, join(place.folder, "data"), HOST, String(place.port)],
    options: {
      // Node looks for tsx from the working folder.
      cwd: fileURLToPath(new URL(".", import.meta.url)),
      // Each running query holds one of libuv's threads, of which there are 4 by default.
      env: { ...process.env, UV_THREADPOOL_SIZE: "16" },
    },
    probe: () => selectOne(url),
  });
}

async function selectOne(url: string): Promise<void> {
  const response = await fetch(url, { method: "POST", body: "SELECT 1", signal: AbortSignal.timeout(2000) });
  const answer = await response.text();
  if (answer !== "1\n") throw new Error(answer);
}
