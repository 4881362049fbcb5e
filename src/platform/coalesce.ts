import { setImmediate } from "node:timers/promises";
import { ensure } from "./collections.ts";

/**
 * Lets concurrent callers share one run of `work`, which receives all their inputs. Runs never overlap,
 * and a caller's run always begins after its call, so the result is at least as fresh as the call.
 */
export function coalesce<Input, Result>(
  work: (inputs: Input[]) => Promise<Result>,
): (input: Input) => Promise<Result> {
  let waiting: { inputs: Input[]; result: Promise<Result> } | undefined;
  let running: Promise<unknown> = Promise.resolve();

  async function run(inputs: Input[]): Promise<Result> {
    await running;
    // Requests that the event loop reads in this turn join the run.
    await setImmediate();
    waiting = undefined;
    return work(inputs);
  }

  return (input) => {
    if (!waiting) {
      const inputs: Input[] = [];
      waiting = { inputs, result: run(inputs) };
      running = waiting.result.then(ignore, ignore);
    }
    waiting.inputs.push(input);
    return waiting.result;
  };
}

/** Like `coalesce`, for lookups: `work` gets each key once and returns their values in order. Callers share a value. */
export function coalesceByKey<Value>(
  work: (keys: string[]) => Promise<Value[]>,
): (key: string) => Promise<Value> {
  let waiting = new Map<string, Promise<Value>>();
  const lookUp = coalesce((keys: string[]) => {
    waiting = new Map();
    return work(keys);
  });
  return (key) =>
    ensure(waiting, key, () => {
      const index = waiting.size;
      return lookUp(key).then((values) => values[index] as Value);
    });
}

function ignore(): void {}
