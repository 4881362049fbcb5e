/** From 128 KB on, the allocator maps fresh pages for each slab, and touching them is slow. */
const SLAB_BYTES = 96 * 1024;

let slab = new ArrayBuffer(SLAB_BYTES);
let used = 0;

const encoder = new TextEncoder();

/** For a fragment that is kept. `Buffer.from` would pin the whole pool that it was cut from. */
export function toBytes(text: string): Uint8Array {
  return encoder.encode(text);
}

/**
 * A response body from kept fragments. Copying bytes is several times quicker than joining, measuring and encoding
 * strings. Node pools only buffers under 4 KB, and a fresh allocation costs more than the copy, so bodies share a slab.
 */
export function joinBytes(parts: Uint8Array[]): Uint8Array<ArrayBuffer> {
  let size = 0;
  for (const part of parts) size += part.length;
  if (used + size > slab.byteLength) {
    slab = Buffer.allocUnsafeSlow(Math.max(size, SLAB_BYTES)).buffer;
    used = 0;
  }
  const body = Buffer.from(slab, used, size);
  used += size;
  let offset = 0;
  for (const part of parts) {
    body.set(part, offset);
    offset += part.length;
  }
  return body;
}
