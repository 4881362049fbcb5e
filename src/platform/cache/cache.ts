export interface Entry {
  key: string;
  value: Buffer;
}

/** Bytes at the start of a value that `setLatest` orders by. */
export const ORDER_LENGTH = 16;

/** A disposable store of bytes. Any key may vanish at any time. Keys of one call may live on different shards. */
export interface Cache {
  get(keys: string[]): Promise<(Buffer | null)[]>;
  /** Writes each value unless the stored one starts with a greater order, so that a slow writer cannot undo a newer one. */
  setLatest(entries: Entry[], ttlMs: number): Promise<void>;
  /** ORs each value into the stored one, which grows as needed. */
  orBits(entries: Entry[], ttlMs: number): Promise<void>;
  delete(keys: string[]): Promise<void>;
  /** Empties this installation's keys. */
  clear(): Promise<void>;
  close(): Promise<void>;
}

export function orInto(target: Uint8Array, bits: Uint8Array): void {
  for (let i = 0; i < bits.length; i++) target[i] = (target[i] ?? 0) | (bits[i] ?? 0);
}
