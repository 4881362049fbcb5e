import { type Clock, DAY } from "../platform/clock.ts";
import { counted, inDigits } from "../platform/counted.ts";
import { type Batch, inBatches } from "./batches.ts";
import { type CheckedFile, checkFile, type Entry } from "./check.ts";
import type { ImportKind } from "./kinds.ts";
import { quoted } from "./problems.ts";
import type { Progress } from "./progress.ts";
import { type Destination, type Receipt, type Service, sendBatch, serviceFrom } from "./service.ts";
import type { DateOrder } from "./times.ts";

const LISTED_SKIPPED = 20;

export interface ImportOptions {
  dryRun?: boolean;
  shiftToNow?: boolean;
  encoding?: string;
  dateOrder?: DateOrder;
}

export interface Surroundings {
  clock: Clock;
  env: NodeJS.ProcessEnv;
  progress: Progress;
}

/** Checks a whole file, then sends it. Gives the summary to print. */
export async function importFile(
  path: string,
  kind: ImportKind,
  options: ImportOptions,
  { clock, env, progress }: Surroundings,
): Promise<string> {
  const service = options.dryRun ? undefined : serviceFrom(env);
  const onProgress = (rows: number): void => progress.update(`Checked ${counted(rows, "row")}`);
  const file = await checkFile(path, kind, { ...options, clock, onProgress });
  for (const notice of file.notices) progress.notice(notice);

  const days = options.shiftToNow && file.range ? Math.floor((clock() - file.range.last) / DAY) : 0;
  const contents = describeContents(file, kind, days);
  if (!service) return `Checked ${contents}. Nothing was sent.`;

  const entries =
    days && kind.timeField ? shifted(file.entries(), kind.timeField, days * DAY) : file.entries();
  const skipped = new Set<string>();
  const changed = await sendInOrder(service, kind, inBatches(entries), (sent, receipt) => {
    progress.update(`Sent ${counted(sent, kind.noun)} of ${inDigits(file.rows)}`);
    for (const { kind, id } of "skipped" in receipt ? receipt.skipped : [])
      skipped.add(`${kind} ${quoted(id)}`);
  });
  const changes = changed === undefined ? "" : ` New or changed ${kind.changes}: ${inDigits(changed)}.`;
  return `Imported ${contents}.${changes}${describeSkipped([...skipped])}`;
}

function describeSkipped(names: string[]): string {
  if (names.length === 0) return "";
  const more = names.length > LISTED_SKIPPED ? ` and ${names.length - LISTED_SKIPPED} more` : "";
  return `\nSkipped, as unknown, deleted or managed in Foyer: ${names.slice(0, LISTED_SKIPPED).join(", ")}${more}.`;
}

function describeContents({ rows, range }: CheckedFile, kind: ImportKind, days: number): string {
  const parts = [counted(rows, kind.noun)];
  const shown = (time: number): string => new Date(time + days * DAY).toISOString().replace(".000", "");
  if (range) parts.push(`from ${shown(range.first)} to ${shown(range.last)}`);
  if (days !== 0) parts.push(`after a shift of ${counted(days, "day")}`);
  return parts.join(", ");
}

async function* shifted(chunks: AsyncIterable<Entry[]>, field: string, by: number): AsyncGenerator<Entry[]> {
  for await (const entries of chunks) {
    for (const { body } of entries)
      body[field] = new Date(Date.parse(String(body[field])) + by).toISOString();
    yield entries;
  }
}

/**
 * One request at a time keeps the file's order; the next batch is read while the service works.
 * Gives the number of entries that changed, where the service tells it.
 */
export async function sendInOrder(
  service: Service,
  kind: Destination,
  batches: AsyncGenerator<Batch>,
  onSent: (sent: number, receipt: Receipt) => void,
): Promise<number | undefined> {
  let sent = 0;
  let changed: number | undefined;
  try {
    let next = await batches.next();
    while (!next.done) {
      const batch = next.value;
      const [receipt, following] = await Promise.all([sendBatch(service, kind, batch), batches.next()]);
      if ("changed" in receipt) changed = (changed ?? 0) + receipt.changed;
      sent += batch.lines.length;
      onSent(sent, receipt);
      next = following;
    }
    return changed;
  } catch (error) {
    if (sent === 0) throw error;
    const stored = `The first ${counted(sent, kind.noun)} arrived. It is safe to run the import again.`;
    throw new Error(`${(error as Error).message}\n${stored}`, { cause: error });
  } finally {
    await batches.return(undefined);
  }
}
