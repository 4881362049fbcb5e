/** With commas between the thousands. */
export const inDigits = new Intl.NumberFormat("en-GB").format;

/** A number with its noun, such as "1 page" or "2,000 pages". */
export function counted(count: number, one: string, many = `${one}s`): string {
  return `${inDigits(count)} ${Math.abs(count) === 1 ? one : many}`;
}
