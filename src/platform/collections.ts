export function* chunksOf<Value>(values: Value[], size: number): Generator<Value[]> {
  for (let start = 0; start < values.length; start += size) yield values.slice(start, start + size);
}

/** `Map.getOrInsertComputed`, for caches that are not maps. */
export function ensure<Key, Value extends NonNullable<unknown>>(
  map: { get(key: Key): Value | undefined; set(key: Key, value: NoInfer<Value>): unknown },
  key: Key,
  make: () => NoInfer<Value>,
): Value {
  let value = map.get(key);
  if (value === undefined) {
    value = make();
    map.set(key, value);
  }
  return value;
}

/** The same array if it is long enough, or else a copy with room to spare. */
export function grown(values: Int32Array<ArrayBuffer>, length: number, filler = 0): Int32Array<ArrayBuffer> {
  if (length <= values.length) return values;
  const longer = new Int32Array(Math.ceil(length * 1.25)).fill(filler);
  longer.set(values);
  return longer;
}

/** How often each value occurs, the commonest first. */
export function tally<Value>(values: Iterable<Value>): [value: Value, count: number][] {
  const counts = new Map<Value, number>();
  for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
  return [...counts].sort(([, a], [, b]) => b - a);
}
