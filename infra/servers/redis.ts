import { mkdir } from "node:fs/promises";
import { Redis } from "ioredis";
import { programPath } from "./programs.ts";
import { HOST, launch, type Place, type Server } from "./server.ts";

export async function startRedis(place: Place): Promise<Server> {
  const url = `redis://${HOST}:${place.port}`;
  await mkdir(place.folder, { recursive: true });
  return launch(place, {
    name: "Redis",
    url,
    program: programPath("redis-server"),
    args: ["--bind", HOST, "--port", String(place.port), "--dir", place.folder],
    probe: () => ping(url),
  });
}

async function ping(url: string): Promise<void> {
  const redis = new Redis(url, { lazyConnect: true, retryStrategy: () => null, disconnectTimeout: 0 });
  // `connect` rejects as well; without a listener ioredis would print each refusal.
  redis.on("error", () => {});
  try {
    await redis.connect();
    await redis.ping();
  } finally {
    redis.disconnect();
  }
}
