import { sql } from "kysely";
import { z } from "zod";
import { MAX_PAGE_DEPTH } from "../catalog/pages.ts";
import { ROLES } from "../catalog/records.ts";
import { readSettings } from "../catalog/settings.ts";
import type { Caller } from "../identity/guards.ts";
import type { Db } from "../platform/database/database.ts";
import { id } from "../platform/fields.ts";
import { type ItemRef, idOf } from "../platform/item-ref.ts";
import { findPages, type PageRow, requireAdministeredPage, visibleTitles } from "./pages.ts";
import { type PersonSummary, readPerson } from "./people.ts";
import { findSpace } from "./spaces.ts";
import { namedSubject, readNames } from "./subjects.ts";

/** `via` leads from the person's own group to the subject. It is empty if no group is needed, and null if they are not included. */
const match = namedSubject.extend({ via: z.array(namedSubject).nullable() });
export type Match = z.infer<typeof match>;

const step = z.object({
  id,
  title: z.string().nullable(),
  status: z.enum(["current", "draft", "archived", "deleted", "unknown", "inAnotherSpace", "tooDeep"]),
  restrictions: z.array(
    z.object({ setIn: z.enum(["wiki", "foyer"]), subjects: z.array(match), passes: z.boolean() }),
  ),
  passes: z.boolean(),
});
export type ChainStep = z.infer<typeof step>;

export const explanation = z.object({
  visible: z.boolean(),
  person: z.object({ id, name: z.string(), guest: z.boolean(), passes: z.boolean() }),
  space: z.object({
    id,
    name: z.string().nullable(),
    grants: z.array(match.extend({ role: z.enum(ROLES) })),
    passes: z.boolean(),
  }),
  /** From the topmost ancestor down to the page. */
  chain: z.array(step),
});
export type Explanation = z.infer<typeof explanation>;

/** Each subject that includes the person, with the shortest run of groups that leads to it. */
async function pathsFrom(db: Db, org: string, person: PersonSummary): Promise<Map<string, string[]>> {
  const paths = new Map<string, string[]>([[`user:${person.id}`, []]]);
  for (let members = [...paths.keys()]; members.length > 0;) {
    const { rows } = await sql<{ member: string; subject: string }>`
      select member, 'group:' || group_id as subject from memberships
      where org = ${org} and present and member = any(${members}::text[]) order by member, group_id`.execute(
      db,
    );
    members = [];
    for (const { member, subject } of rows) {
      if (paths.has(subject)) continue;
      paths.set(subject, [...(paths.get(member) ?? []), subject]);
      members.push(subject);
    }
  }
  if (!person.guest) paths.set("everyone", []);
  if ((await readSettings(db, org)).allowPublic) paths.set("public", []);
  return paths;
}

type Link = Pick<PageRow, "ref" | "in_wiki" | "in_foyer"> & { status: ChainStep["status"] };

/** It ends at a parent in another space, of which a space admin may learn nothing. */
async function readChain(db: Db, org: string, page: PageRow): Promise<Link[]> {
  const chain: Link[] = [page];
  const endingAt = (ref: ItemRef, status: Link["status"]) => [
    { ref, status, in_wiki: null, in_foyer: null },
    ...chain,
  ];
  for (let ref = page.parent; ref;) {
    const [parent] = await findPages(db, org, [ref]);
    if (!parent) return endingAt(ref, "unknown");
    if (parent.space !== page.space) return endingAt(ref, "inAnotherSpace");
    if (chain.length >= MAX_PAGE_DEPTH) return endingAt(ref, "tooDeep");
    chain.unshift(parent);
    ref = parent.parent;
  }
  return chain;
}

/** The verdict comes from the rule that every request goes through; the rest shows its inputs. */
export async function explainAccess(
  db: Db,
  caller: Caller,
  asked: { person: string; page: string },
): Promise<Explanation> {
  const { org, resident, versions } = caller;
  const page = await requireAdministeredPage(db, caller, asked.page);
  const person = await readPerson(db, org, asked.person);
  const viewer = await resident.access.viewer(person.id, versions.access);
  const [node] = await resident.items.load([page.ref], versions);

  const paths = await pathsFrom(db, org, person);
  const chain = await readChain(db, org, page);
  const grants = (await findSpace(db, org, page.space))?.grants ?? [];
  const titles = await visibleTitles(
    caller,
    chain.map(({ ref }) => ref),
  );
  const nameOf = await readNames(db, org, [
    `space:${page.space}`,
    ...paths.keys(),
    ...grants.map(({ subject }) => subject),
    ...chain.flatMap(({ in_wiki, in_foyer }) => [...(in_wiki ?? []), ...(in_foyer ?? [])]),
  ]);

  const matchOf = (subject: string): Match => ({
    ...nameOf(subject),
    via: paths.get(subject)?.map(nameOf) ?? null,
  });
  const restrictionOf = (setIn: "wiki" | "foyer", subjects: string[] | null) =>
    subjects
      ? [{ setIn, subjects: subjects.map(matchOf), passes: subjects.some((subject) => paths.has(subject)) }]
      : [];

  return {
    visible: Boolean(node && viewer?.open(node)),
    person: { id: person.id, name: person.name, guest: person.guest, passes: person.active },
    space: {
      id: page.space,
      name: nameOf(`space:${page.space}`).name,
      grants: grants.map(({ subject, role }) => ({ ...matchOf(subject), role })),
      passes: grants.some(({ subject }) => paths.has(subject)),
    },
    chain: chain.map(({ ref, status, in_wiki, in_foyer }) => {
      const restrictions = [...restrictionOf("wiki", in_wiki), ...restrictionOf("foyer", in_foyer)];
      const passes = status === "current" && restrictions.every((restriction) => restriction.passes);
      return { id: idOf(ref), title: titles.get(ref) ?? null, status, restrictions, passes };
    }),
  };
}
