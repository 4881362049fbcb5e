import { readVersions, type Versions } from "../../catalog/versions.ts";
import { type Clock, DAY } from "../../platform/clock.ts";
import type { ItemRef } from "../../platform/item-ref.ts";
import type { Stores } from "../../platform/stores.ts";
import type { Warehouse } from "../../platform/warehouse/warehouse.ts";
import { LEAST_CROWD } from "../thresholds.ts";
import { readSecluded } from "./secluded.ts";

type Services = Pick<Stores, "db" | "runPrepared" | "warehouse"> & { clock: Clock };

/** Days since 1970. */
type Gap = [first: number, afterLast: number];
const OPEN_END = 65_535;

/** The versions up to which an organisation's gaps are recorded. */
export type Recorded = Pick<Versions, "access" | "items">;

const OF_ORGS = "org IN {orgs:Array(String)}";
const VERSION = "{versions:Array(UInt64)}[indexOf({orgs:Array(String)}, org)]";
/** Of the organisations whose people, groups or grants have changed. In the others only changed items can turn. */
const WITH_NEW_ACCESS = "org IN {withNewAccess:Array(String)}";
const CHANGED_ITEMS = `report_items WHERE ${OF_ORGS} AND version > {after:Array(UInt64)}[indexOf({orgs:Array(String)}, org)]`;
const IS_SECLUDED =
  "if(gate = '', concat(org, space) IN {spaces:Array(String)}, concat(org, gate) IN {gates:Array(String)})";

interface Ledger {
  table: string;
  key: "person" | "item";
  /** A condition on `org` and the key, which spares reading those that cannot have changed. */
  suspected: string;
  /** `org`, the key and `is_hidden`, as of now. */
  states: string;
  /** The gaps of one that is hidden when it is first seen. */
  firstGaps: string;
  /** Days from today until a new gap begins. */
  delay: number;
}

// Today may have been reported already, so a bot flag leaves it alone.
const PEOPLE: Ledger = {
  table: "counted_people",
  key: "person",
  suspected: WITH_NEW_ACCESS,
  states: `SELECT org, id AS person, NOT counts AS is_hidden FROM catalog_people FINAL WHERE ${WITH_NEW_ACCESS}`,
  firstGaps: `[(0, ${OPEN_END})]`,
  delay: 1,
};

const SUSPECTED_ITEMS = `(
  SELECT org, ref FROM ${CHANGED_ITEMS}
  UNION ALL SELECT org, ref FROM report_items WHERE ${WITH_NEW_ACCESS} AND ${IS_SECLUDED}
  UNION ALL SELECT org, item FROM counted_items WHERE ${WITH_NEW_ACCESS} AND hidden)`;

// The gap from day 0 is the item's unknown past, which `settlePast` decides on.
const ITEMS: Ledger = {
  table: "counted_items",
  key: "item",
  suspected: `${OF_ORGS} AND (org, item) IN ${SUSPECTED_ITEMS}`,
  states: `
    SELECT org, ref AS item, ${IS_SECLUDED} AS is_hidden
    FROM report_items FINAL WHERE ${OF_ORGS} AND live AND (org, ref) IN ${SUSPECTED_ITEMS}`,
  firstGaps: `[(0, {today:UInt16}), ({today:UInt16}, ${OPEN_END})]`,
  delay: 0,
};

interface Turn {
  org: string;
  id: string;
  hidden: boolean;
  gaps: Gap[];
  version: number;
}

/**
 * An item that was secluded when it arrived may have been so all along, or its readers' group may only have been
 * late. Its earlier days stay out if few people had read it, and count if the log shows a crowd, or nobody yet.
 */
async function settlePast(warehouse: Warehouse, opened: Turn[]): Promise<void> {
  const unsettled = opened.filter(({ gaps }) => gaps[0]?.[0] === 0);
  if (unsettled.length === 0) return;
  const rows = await warehouse.select<{ key: string; first: number }>(
    `SELECT concat(org, item) AS key, toUInt16(toDate(min(at))) AS first FROM events
     INNER JOIN (
       SELECT org, item, gaps[1].2 AS arrival FROM counted_items FINAL WHERE ${OF_ORGS} AND hidden AND gaps[1].1 = 0
     ) AS secluded USING (org, item)
     WHERE ${OF_ORGS} AND toUInt16(toDate(at)) < arrival GROUP BY key HAVING uniqExact(person) < ${LEAST_CROWD}`,
    { orgs: [...new Set(unsettled.map(({ org }) => org))] },
  );
  const firstDays = new Map(rows.map(({ key, first }) => [key, first]));
  for (const { org, id, gaps } of unsettled) {
    const past = gaps[0] as Gap;
    past[0] = firstDays.get(org + id) ?? past[1];
  }
}

/** Returns how many gaps it began or ended. */
async function keepUp(
  warehouse: Warehouse,
  { table, key, suspected, states, firstGaps, delay }: Ledger,
  parameters: { today: number },
): Promise<number> {
  await warehouse.execute(
    `INSERT INTO ${table} SELECT org, ${key}, is_hidden, if(is_hidden, ${firstGaps}, []), ${VERSION} FROM (${states})
     WHERE (org, ${key}) NOT IN (SELECT org, ${key} FROM ${table} WHERE ${suspected})`,
    parameters,
  );
  const turns = await warehouse.select<Turn>(
    `SELECT org, ${key} AS id, toBool(is_hidden) AS hidden, gaps, greatest(was + 1, ${VERSION}) AS version
     FROM (${states}) AS states INNER JOIN (
       SELECT org, ${key}, hidden AS was_hidden, gaps, version AS was FROM ${table} FINAL WHERE ${suspected}
     ) AS recorded USING (org, ${key})
     WHERE is_hidden != was_hidden`,
    parameters,
  );
  for (const { hidden, gaps } of turns) {
    if (hidden) gaps.push([parameters.today + delay, OPEN_END]);
    else (gaps.at(-1) as Gap)[1] = parameters.today + 1;
  }
  if (key === "item") await settlePast(warehouse, turns);
  const rows = turns.map(({ org, id, hidden, gaps, version }) => [org, id, hidden, gaps, version]);
  await warehouse.insert(table, ["org", key, "hidden", "gaps", "version"], rows);
  return turns.length;
}

/** A person's row may have arrived just after the purge of their erasure. */
async function dropErased(warehouse: Warehouse, orgs: string[]): Promise<void> {
  const erased = await warehouse.select<{ org: string; person: string }>(
    `SELECT org, person FROM counted_people
     WHERE ${OF_ORGS} AND (org, person) NOT IN (SELECT org, id FROM catalog_people WHERE ${OF_ORGS})`,
    { orgs },
  );
  if (erased.length === 0) return;
  await warehouse.execute(
    "ALTER TABLE counted_people DELETE WHERE concat(org, person) IN {keys:Array(String)} SETTINGS mutations_sync = 2",
    { keys: erased.map(({ org, person }) => org + person) },
  );
}

/** The restricted pages that decide who may open the changed items. */
async function changedGates(warehouse: Warehouse, orgs: string[], after: number[]) {
  const rows = await warehouse.select<{ org: string; gates: ItemRef[] }>(
    `SELECT org, groupUniqArray(gate) AS gates FROM ${CHANGED_ITEMS} AND gate != '' GROUP BY org`,
    { orgs, after },
  );
  return new Map(rows.map(({ org, gates }) => [org, gates]));
}

/** Notes who is a bot and what only a few may open, from the warehouse's copies, so that those days stay out for good. */
export async function recordGaps(services: Services, recorded: Map<string, Recorded>): Promise<void> {
  const { db, warehouse, clock } = services;
  // A turn may rest on what another process has overtaken, so it is followed by a fresh look.
  for (let turns = 1; turns > 0;) {
    const versionsByOrg = await readVersions(services, [...recorded.keys()]);
    const orgs = [...versionsByOrg.keys()];
    const parameters = {
      today: Math.floor(clock() / DAY),
      orgs,
      versions: [...versionsByOrg.values()].map(({ access, items }) => access + items),
      after: orgs.map((org) => recorded.get(org)?.items ?? 0),
      withNewAccess: [] as string[],
      spaces: [] as string[],
      gates: [] as string[],
    };
    const changed = await changedGates(warehouse, orgs, parameters.after);
    for (const [org, versions] of versionsByOrg) {
      const hasNewAccess = versions.access > (recorded.get(org)?.access ?? 0);
      if (hasNewAccess) parameters.withNewAccess.push(org);
      const suspects = hasNewAccess ? undefined : (changed.get(org) ?? []);
      const { spaces, gates } = await readSecluded(db, org, versions, suspects);
      for (const space of spaces) parameters.spaces.push(org + space);
      for (const gate of gates) parameters.gates.push(org + gate);
    }
    turns = await keepUp(warehouse, ITEMS, parameters);
    if (parameters.withNewAccess.length === 0) continue;
    turns += await keepUp(warehouse, PEOPLE, parameters);
    await dropErased(warehouse, parameters.withNewAccess);
  }
}
