type Target = { atLeast: number } | { under: number };

/** Prints a figure beside its target. A miss makes the whole run exit with 1. */
export function report(name: string, value: number, target: Target, unit = ""): void {
  const isMet = "atLeast" in target ? value >= target.atLeast : value < target.under;
  const wanted = "atLeast" in target ? `at least ${target.atLeast}` : `under ${target.under}`;
  console.log(
    `${isMet ? "met   " : "MISSED"} ${name}: ${Number(value.toPrecision(3))}${unit} (${wanted}${unit})`,
  );
  if (!isMet) process.exitCode = 1;
}

export async function secondsFor(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return (performance.now() - start) / 1000;
}
