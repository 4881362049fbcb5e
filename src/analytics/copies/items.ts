import { sql } from "kysely";
import type { Versions } from "../../catalog/versions.ts";
import { ItemIndex } from "../../permissions/item-index.ts";
import type { ItemNode } from "../../permissions/item-node.ts";
import { SpaceSlots } from "../../permissions/space-set.ts";
import { SECOND } from "../../platform/clock.ts";
import { chunksOf } from "../../platform/collections.ts";
import type { Db } from "../../platform/database/database.ts";
import type { ItemRef } from "../../platform/item-ref.ts";
import { restrictionKey } from "../restrictions.ts";

export const ITEM_COLUMNS = [
  "ref",
  "live",
  "gate",
  "restrictions",
  "space",
  "title",
  "url",
  "topics",
  "updated_at",
];
const ITEMS_PER_READ = 2000;

/** Whoever may open a changed page decides who may open those below it, so they count as changed too. */
async function changedRefs(db: Db, org: string, after: number): Promise<ItemRef[]> {
  // The array keeps the step an index lookup, whatever the statistics say. Siblings come together, to share their ancestors.
  const { rows } = await sql<{ ref: ItemRef }>`
    with recursive changed as (
      select ref, parent from items where org = ${org} and version > ${after}
      union
      select unnest(array(select ref from items where org = ${org} and parent = changed.ref)), ref from changed where ${after > 0}
    )
    select ref from changed order by parent`.execute(db);
  return rows.map(({ ref }) => ref);
}

function gateOf(node: ItemNode | undefined): string {
  if (!node?.item) return "";
  return node.item.restrictedTo || node.item.restrictedInFoyer ? node.item.ref : gateOf(node.parent);
}

function rowOf(org: string, ref: ItemRef, node: ItemNode): unknown[] {
  const { item } = node;
  const restrictions = node.restrictions();
  if (!item || !restrictions) return [ref, false, "", [], "", "", "", [], 0];
  // Only pages are listed. A post's title is its author's own text, which must go when they are erased.
  const { title, url } = ref.startsWith("page:") ? item : { title: "", url: "" };
  return [
    ref,
    true,
    gateOf(node),
    restrictions.map((subjects) => restrictionKey(org, subjects)),
    item.space.id,
    title,
    url,
    item.topics,
    Math.floor(item.updatedAt / SECOND),
  ];
}

/** The items that changed after a version, as the permission rule sees them. No row names a person. */
export async function* changedItems(
  db: Db,
  org: string,
  after: number,
  versions: Versions,
): AsyncGenerator<unknown[][]> {
  for (const refs of chunksOf(await changedRefs(db, org, after), ITEMS_PER_READ)) {
    // An index of its own, so that the home page's stays small.
    const nodes = await new ItemIndex(db, org, new SpaceSlots()).load(refs, versions);
    yield refs.map((ref, index) => rowOf(org, ref, nodes[index] as ItemNode));
  }
}
