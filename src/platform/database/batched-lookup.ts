import { coalesce } from "../coalesce.ts";
import type { Database, Statement } from "./database.ts";

/**
 * Lookups that arrive together share one prepared statement, begun after they arrived. The statement takes
 * one array per part of the key, and returns at most one row per key, with the key's position from 1 as `n`.
 */
export function batchedLookup<Key extends string[], Row>(
  { runPrepared }: Pick<Database, "runPrepared">,
  statement: Statement,
): (...key: Key) => Promise<Row | undefined> {
  const lookUpTogether = coalesce(async (lookups: { key: Key; row?: Row | undefined }[]) => {
    const positions = new Map<string, number>();
    const columns: string[][] = [];
    const positionOfLookup = lookups.map(({ key }) => {
      const name = key.join("\0");
      if (!positions.has(name)) {
        positions.set(name, positions.size + 1);
        for (const [index, part] of key.entries()) {
          columns[index] ??= [];
          columns[index].push(part);
        }
      }
      return positions.get(name) as number;
    });
    const rows: Row[] = [];
    for (const row of await runPrepared<Row & { n: number }>(statement, columns)) rows[row.n] = row;
    for (const [index, lookup] of lookups.entries()) lookup.row = rows[positionOfLookup[index] as number];
  });
  return (...key) => {
    const lookup: { key: Key; row?: Row | undefined } = { key };
    return lookUpTogether(lookup).then(() => lookup.row);
  };
}
