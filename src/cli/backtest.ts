import { fork } from "node:child_process";
import { rmSync } from "node:fs";
import { mkdtemp } from "node:fs/promises";
import { availableParallelism, tmpdir } from "node:os";
import { join } from "node:path";
import { z } from "zod";
import { type History, readHistoryFiles } from "../analytics/backtest/history.ts";
import { qualityOf } from "../analytics/backtest/quality.ts";
import { SHOWN, type ShownList, shareByDay } from "../analytics/backtest/replay.ts";
import { type SettingsPatch, settingsPatch } from "../catalog/settings-schema.ts";
import type { ImportOptions } from "../import/import-file.ts";
import { progressOn } from "../import/progress.ts";
import { counted } from "../platform/counted.ts";
import type { Message, Task } from "./backtest-process.ts";
import { exitOnSignals } from "./signals.ts";

export interface BacktestOptions
  extends Record<keyof History, string>,
    Pick<ImportOptions, "encoding" | "dateOrder"> {
  settings?: string;
  processes?: number;
}

/** Each holds the whole log. */
const USUAL_PROCESSES = 4;
const VISITS_WORTH_A_PROCESS = 100;

function parseSettings(json = "{}"): SettingsPatch {
  try {
    return settingsPatch.parse(JSON.parse(json));
  } catch (error) {
    const reason = error instanceof z.ZodError ? z.prettifyError(error) : (error as Error).message;
    throw new Error(`--settings must be JSON, as PATCH /admin/settings takes it:\n${reason}`);
  }
}

async function temporaryFolder(): Promise<string> {
  const folder = await mkdtemp(join(tmpdir(), "foyer-backtest-"));
  // It holds who read what, so it goes however the run ends.
  process.once("exit", () => rmSync(folder, { recursive: true, force: true, maxRetries: 5 }));
  exitOnSignals();
  return folder;
}

/** A process and not a thread, because the warehouse's engine opens one folder in each. */
function replayInProcess(task: Task, onVisit: () => void): Promise<ShownList[]> {
  const child = fork(new URL("./backtest-process.js", import.meta.url), { serialization: "advanced" });
  // Before its folder is removed.
  process.prependOnceListener("exit", () => child.kill("SIGKILL"));
  child.send(task);
  return new Promise((resolve, reject) => {
    child.on("message", (message: Message) => {
      if (message === "visit") return onVisit();
      if ("lists" in message) resolve(message.lists);
      else reject(new Error(message.failure));
      child.disconnect();
    });
    child.on("error", reject).on("exit", (code, signal) => {
      reject(new Error(`A replay ended with ${signal ?? code}. If memory is short, try --processes 1.`));
    });
  });
}

/** Days do not depend on each other, so each process takes some of them. The lists keep the visits' order. */
async function replaySideBySide(
  history: History,
  settings: SettingsPatch,
  processes: number,
  onVisit: () => void,
): Promise<ShownList[]> {
  const parent = await temporaryFolder();
  const shares = await Promise.all(
    shareByDay(history.visits, processes).map(async (visits, index) => {
      const task = { history: { ...history, visits }, settings, folder: join(parent, String(index)) };
      const lists = await replayInProcess(task, onVisit);
      return visits.map((visit, place) => [visit, lists[place]] as const);
    }),
  );
  const listOf = new Map(shares.flat());
  return history.visits.map((visit) => listOf.get(visit) as ShownList);
}

export async function runBacktest(options: BacktestOptions): Promise<void> {
  const settings = parseSettings(options.settings);
  const progress = progressOn(process.stderr, Date.now);
  const history = await readHistoryFiles(options, { ...options, clock: Date.now }, progress.notice);
  const total = counted(history.visits.length, "visit");
  const usual = Math.min(
    availableParallelism(),
    USUAL_PROCESSES,
    Math.ceil(history.visits.length / VISITS_WORTH_A_PROCESS),
  );
  let done = 0;
  const lists = await replaySideBySide(history, settings, options.processes ?? usual, () =>
    progress.update(`Replayed ${++done} of ${total}`),
  ).finally(progress.clear);

  for (const { at, user, pages } of lists)
    console.log(JSON.stringify({ at: new Date(at).toISOString().replace(".000", ""), user, pages }));
  const { visits, ndcg } = qualityOf(lists, history);
  const verdict = `nDCG@${SHOWN} is ${ndcg.toFixed(3)} over the ${visits} that opened a page new to the person.`;
  console.error(`Replayed ${total}. ${visits > 0 ? verdict : "None opened a page new to the person."}`);
}
