interface Pace {
  /** How many runs may be under way at once. */
  runs: number;
  /** A run that this many callers have joined does not wait for the end of the event loop's turn. */
  full: number;
}

const ONE_AT_A_TIME: Pace = { runs: 1, full: Number.POSITIVE_INFINITY };

/** For quick reads. With one run for all requests, the process would stand idle until the store has answered. */
export const OVERLAPPING: Pace = { runs: 2, full: 32 };

interface Run<Input, Result> {
  inputs: Input[];
  isDue: boolean;
  result: PromiseWithResolvers<Result>;
}

/**
 * Lets concurrent callers share one run of `work`, which receives all their inputs. A caller's run always begins
 * after its call, so the result is at least as fresh as the call. By default runs never overlap.
 */
export function coalesce<Input, Result>(
  work: (inputs: Input[]) => Promise<Result>,
  pace = ONE_AT_A_TIME,
): (input: Input) => Promise<Result> {
  let waiting: Run<Input, Result> | undefined;
  let running = 0;

  async function begin(run: Run<Input, Result>): Promise<void> {
    run.isDue = true;
    if (run !== waiting || running === pace.runs) return;
    waiting = undefined;
    running++;
    try {
      run.result.resolve(await work(run.inputs));
    } catch (error) {
      run.result.reject(error);
    }
    running--;
    const next = waiting as Run<Input, Result> | undefined;
    if (next?.isDue) setImmediate(begin, next);
  }

  return (input) => {
    if (!waiting) {
      waiting = { inputs: [], isDue: false, result: Promise.withResolvers() };
      // Requests that the event loop reads in this turn join the run.
      setImmediate(begin, waiting);
    }
    if (waiting.inputs.push(input) === pace.full) process.nextTick(begin, waiting);
    return waiting.result.promise;
  };
}

/** Like `coalesce`, for lookups: `work` gets each key once and returns their values in order. Callers share a value. */
export function coalesceByKey<Value>(
  work: (keys: string[]) => Promise<Value[]>,
  pace?: Pace,
): (key: string) => Promise<Value> {
  let waiting = new Map<string, Promise<Value>>();
  const join = coalesce<void, Value[]>(() => {
    const keys = [...waiting.keys()];
    waiting = new Map();
    return work(keys);
  }, pace);
  return (key) => {
    const values = join();
    const index = waiting.size;
    return waiting.getOrInsertComputed(key, () => values.then((all) => all[index] as Value));
  };
}
