import { MAX_BATCH } from "../platform/fields.ts";
import type { Entry } from "./check.ts";

/** Leaves room for the envelope within 4 MiB. */
const MAX_BATCH_BYTES = 4 * 1024 * 1024 - 1024;

export interface Batch {
  /** Each entry as JSON. */
  bodies: string[];
  /** The file's line for each entry. */
  lines: number[];
}

export async function* inBatches(
  chunks: AsyncIterable<Entry[]>,
  maxEntries = MAX_BATCH,
): AsyncGenerator<Batch> {
  let batch: Batch = { bodies: [], lines: [] };
  let batchBytes = 0;
  for await (const entries of chunks) {
    for (const { line, body } of entries) {
      const json = JSON.stringify(body);
      const bytes = Buffer.byteLength(json) + 1;
      if (batch.lines.length === maxEntries || batchBytes + bytes > MAX_BATCH_BYTES) {
        yield batch;
        batch = { bodies: [], lines: [] };
        batchBytes = 0;
      }
      batch.bodies.push(json);
      batch.lines.push(line);
      batchBytes += bytes;
    }
  }
  if (batch.lines.length > 0) yield batch;
}
