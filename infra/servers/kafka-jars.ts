import { createHash } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { mkdir, mkdtemp, rename, rm } from "node:fs/promises";
import { dirname } from "node:path";
import { fileURLToPath } from "node:url";
import { execa } from "execa";
import { programPath } from "./programs.ts";

const POM = fileURLToPath(new URL("../kafka/pom.xml", import.meta.url));

// Named after the POM's content, so that a new Kafka version is fetched afresh.
const POM_HASH = createHash("sha256").update(readFileSync(POM)).digest("hex").slice(0, 12);
const JARS = fileURLToPath(new URL(`../../.servers/kafka-jars-${POM_HASH}`, import.meta.url));

export function kafkaJarsAreCached(): boolean {
  return existsSync(JARS);
}

/** Returns the folder of the broker's jars. It gets its name only once the download is complete. */
export async function fetchKafkaJars(signal?: AbortSignal): Promise<string> {
  if (kafkaJarsAreCached()) return JARS;
  console.error("Fetching Apache Kafka from Maven Central (first run only)...");
  await mkdir(dirname(JARS), { recursive: true });
  const draft = await mkdtemp(`${JARS}-draft-`);
  try {
    await execa(
      programPath("mvn"),
      [
        "--batch-mode",
        "--quiet",
        "--file",
        POM,
        "dependency:copy-dependencies",
        `-DoutputDirectory=${draft}`,
      ],
      { cancelSignal: signal },
    );
    await rename(draft, JARS);
  } catch (error) {
    // Another run may have finished the same download first.
    if (!kafkaJarsAreCached()) throw error;
  } finally {
    await rm(draft, { recursive: true, force: true });
  }
  return JARS;
}
