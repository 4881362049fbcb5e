import { counted, inDigits } from "../../platform/counted.ts";
import { id } from "../../platform/fields.ts";
import { MAX_IMPORTED_BATCH } from "../../qa/importing/records.ts";
import { inBatches } from "../batches.ts";
import { type Surroundings, sendInOrder } from "../import-file.ts";
import { serviceFrom } from "../service.ts";
import { openDump } from "./dump.ts";
import { entriesOf } from "./entries.ts";
import { surveyDump } from "./survey.ts";

export interface DumpOptions {
  space: string;
  prefix: string;
  dryRun?: boolean;
  encoding?: string;
}

/** Checks a whole dump, then sends it. Gives the summary to print. */
export async function importDump(
  folder: string,
  options: DumpOptions,
  { clock, env, progress }: Surroundings,
): Promise<string> {
  const { space, prefix } = options;
  if (!id.safeParse(space).success)
    throw new Error("--space must be an id of 1 to 200 printable characters.");
  if (!/^[\w.-]{1,50}$/.test(prefix))
    throw new Error("--prefix must be 1 to 50 letters, digits, points or dashes.");
  const service = options.dryRun ? undefined : serviceFrom(env);
  const dump = await openDump(folder, clock, options.encoding);
  const survey = await surveyDump(dump, progress);
  // Questions go first, so that a clash with another dump's ids stops the import before it adds any people.
  const lists = [
    ["questions", "question", survey.questions.size],
    ["answers", "answer", survey.answers.size],
    ["comments", "comment", survey.comments],
    ["people", "user", survey.people],
  ] as const;
  const contents = lists.map(([, noun, total]) => counted(total, noun)).join(", ");
  if (!service) return `Checked ${contents}. Nothing was sent.`;

  const entries = entriesOf(dump, survey, prefix);
  const path = `api/v1/import/qa?${new URLSearchParams({ space })}`;
  let changed = 0;
  for (const [list, noun, total] of lists) {
    const batches = inBatches(entries[list](), MAX_IMPORTED_BATCH);
    const onSent = (sent: number): void =>
      progress.update(`Sent ${counted(sent, noun)} of ${inDigits(total)}`);
    changed +=
      (await sendInOrder(service, { noun, columns: [], endpoint: { path, list } }, batches, onSent)) ?? 0;
  }
  return `Imported ${contents} into the space ${space}. New or changed: ${inDigits(changed)}.`;
}
