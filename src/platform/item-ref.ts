export const ITEM_KINDS = ["page", "question", "post"] as const;
export type ItemKind = (typeof ITEM_KINDS)[number];

/** Names an item of any kind in one string, so that all kinds share the stream, the read history and the permission rule. */
export type ItemRef = `${ItemKind}:${string}`;

export function itemRef(kind: ItemKind, id: string): ItemRef {
  return `${kind}:${id}`;
}

export function idOf(ref: ItemRef): string {
  return ref.slice(ref.indexOf(":") + 1);
}
