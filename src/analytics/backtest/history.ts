import { z } from "zod";
import type { RecordOf } from "../../catalog/records.ts";
import { type CheckOptions, checkFile } from "../../import/check.ts";
import { EVENTS, type FileKind, PAGES } from "../../import/kinds.ts";
import type { ReportedEvent } from "../../ingest/events.ts";
import { id, pastTime } from "../../platform/fields.ts";

export interface Visit {
  at: number;
  user: string;
}

export type PastEvent = ReportedEvent & { at: number };
export type PastPage = Omit<RecordOf<"page">, "kind">;

/** Events are in the order of time, and pages and visits in that of their files. */
export interface History {
  pages: PastPage[];
  events: PastEvent[];
  visits: Visit[];
}

const VISITS: FileKind = {
  noun: "visit",
  columns: EVENTS.columns.filter(({ name }) => name === "at" || name === "user"),
  constants: {},
  schema: (clock) => z.object({ at: pastTime(clock), user: id }),
  timeField: "at",
};

export async function readHistoryFiles(
  paths: Record<keyof History, string>,
  options: CheckOptions,
  notify: (notice: string) => void,
): Promise<History> {
  async function read<Row>(path: string, kind: FileKind): Promise<Row[]> {
    const file = await checkFile(path, kind, options);
    for (const notice of file.notices) notify(`${path}: ${notice}`);
    const schema = kind.schema(options.clock);
    const rows: Row[] = [];
    for await (const entries of file.entries())
      for (const { body } of entries) rows.push(schema.parse(body) as Row);
    return rows;
  }

  return {
    pages: await read<PastPage>(paths.pages, PAGES),
    events: (await read<PastEvent>(paths.events, EVENTS)).sort((a, b) => a.at - b.at),
    visits: await read<Visit>(paths.visits, VISITS),
  };
}

/** A page without a time has always been there. */
export function appearsAt({ createdAt, updatedAt }: PastPage): number {
  return createdAt ?? updatedAt ?? 0;
}
