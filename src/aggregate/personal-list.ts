import { sql } from "kysely";
import { APPEARED_AT } from "../catalog/page-dates.ts";
import type { Settings } from "../catalog/settings-schema.ts";
import { DAY, HOUR } from "../platform/clock.ts";
import { jsonb } from "../platform/database/database.ts";
import type { ItemRef } from "../platform/item-ref.ts";
import type { Stores } from "../platform/stores.ts";
import {
  MOMENTUM_OFFSET_HOURS,
  type ScoredEntry,
  type ScoredList,
  type Signals,
  type Tenant,
} from "./scores.ts";
import { commonDirection } from "./tastes/directions.ts";
import { decodeTaste, type Taste, tagOf, tasteKey } from "./tastes/format.ts";

const NEW_FOR = 2 * DAY;
const MAX_NEW_PAGES = 20;
/** New pages are looked for among this many of the latest updates. */
const LATEST_UPDATES = 500;
/** More pages than this with one time of creation were imported, not written. */
const MAX_AT_ONCE = 2;

type Services = Pick<Stores, "db" | "cache">;

interface Page {
  org: string;
  ref: ItemRef;
  author: string;
  space: string;
  created_at: Date;
}

/** The leading pages of each organisation, and those that people have just written. */
async function readPages({ db }: Services, leaders: { org: string; refs: ItemRef[] }[], now: number) {
  const since = new Date(now - NEW_FOR);
  // `limit 1` and the scalar subquery keep every step an index lookup, whatever the statistics say.
  const { rows } = await sql<Page>`
    select tenant.org, page.* from jsonb_to_recordset(${jsonb(leaders)}) as tenant (org text, refs text[]), lateral (
      select leader.* from unnest(refs) as wanted, lateral (
        select ref, author, space, ${APPEARED_AT} as created_at from items where org = tenant.org and ref = wanted limit 1
      ) as leader
      union (
        select ref, author, space, created_at from (
          select *, count(*) over (partition by created_at) as at_once from (
            select ref, author, space, ${APPEARED_AT} as created_at from items
            where org = tenant.org and kind = 'page' and status = 'current' and not deleted and updated_at > ${since}
            order by updated_at desc, ref desc limit ${LATEST_UPDATES}
          ) as updated where created_at > ${since}
        ) as created
        where at_once <= ${MAX_AT_ONCE} and (select bot from people where org = tenant.org and id = author) is not true
        order by created_at desc, ref limit ${MAX_NEW_PAGES}
      )
    ) as page order by ref`.execute(db);
  return rows;
}

/** The latest edition's, by person. */
async function readTastes({ cache }: Services, org: string, people: string[]) {
  const values = await cache.get(people.map((person) => tasteKey(org, person)));
  const tastes = values.map((value) => value && decodeTaste(value));
  const edition = tastes.reduce((latest, taste) => Math.max(latest, taste?.edition ?? 0), 0);
  const byPerson = new Map<string, Taste>();
  for (const [index, taste] of tastes.entries())
    if (taste?.edition === edition) byPerson.set(people[index] as string, taste);
  return { edition, byPerson };
}

/** A page that does not trend yet is scored as if its author had viewed it on writing it. No reader counts, or shows. */
function asNew({ ref, author, created_at }: Page, { ranking }: Settings, now: number) {
  const hours = Math.max(now - created_at.getTime(), 0) / HOUR;
  const entry: ScoredEntry = [
    ref,
    ranking.viewerWeight * 0.5 ** (hours / ranking.halfLifeHours),
    0,
    0,
    0,
    "",
  ];
  return { entry, momentum: 1 / (hours + MOMENTUM_OFFSET_HOURS), readers: [author] };
}

/** The candidates for the personal order, each with what that order needs to know. Everyone shares this list too. */
export async function personalLists(
  services: Services,
  tenants: Tenant[],
  lists: ScoredList[],
  now: number,
): Promise<ScoredList[]> {
  const personal = tenants.filter(({ settings }) => settings.ranking.personalOrder);
  if (personal.length === 0) return [];
  const leadersOf = new Map(
    lists.filter(({ list }) => list === "all").map(({ org, leaders }) => [org, leaders]),
  );
  const wanted = personal.map(({ org }) => ({ org, refs: leadersOf.get(org)?.map(([[ref]]) => ref) ?? [] }));
  const pagesOf = Map.groupBy(await readPages(services, wanted, now), ({ org }) => org);

  async function listOf({ org, settings }: Tenant): Promise<ScoredList[]> {
    const leaders = new Map(
      leadersOf.get(org)?.map(([entry, momentum, readers]) => [entry[0], { entry, momentum, readers }]),
    );
    const candidates = (pagesOf.get(org) ?? []).map((page) => ({
      page,
      ...(leaders.get(page.ref) ?? asNew(page, settings, now)),
    }));
    const people = [...new Set(candidates.flatMap(({ readers }) => readers))];
    const { edition, byPerson } = await readTastes(services, org, people);
    const entries = candidates.map(({ page, entry, momentum, readers }) => {
      const direction = commonDirection(readers.flatMap((person) => byPerson.get(person)?.direction ?? []));
      const signals: Signals = {
        momentum,
        createdAt: page.created_at.getTime(),
        author: tagOf("author", page.author),
        space: tagOf("space", page.space),
        edition,
        direction: Buffer.from(direction.buffer).toString("base64"),
        isNew: !leaders.has(page.ref),
      };
      return [...entry, signals];
    });
    if (entries.length === 0) return [];
    return [{ org, list: "personal", best: 0, entries: JSON.stringify(entries), leaders: [] }];
  }
  // Together, or each organisation would add a round trip to the cache.
  return (await Promise.all(personal.map(listOf))).flat();
}
