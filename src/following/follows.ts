import { sql } from "kysely";
import type { Marks } from "../home/marks.ts";
import type { AsPerson } from "../permissions/permissions.ts";
import { type Db, inSpaces } from "../platform/database/database.ts";
import type { Named } from "../platform/fields.ts";
import { invalid, Problem } from "../platform/problem.ts";
import { loadNames } from "../qa/names.ts";
import { requirePerson } from "../qa/profiles.ts";
import type { Qa } from "../qa/qa.ts";
import { presentNames } from "../qa/topic-aliases.ts";

const MAX_FOLLOWS = { followedPerson: 5000, followedTopic: 500 };

export interface Following {
  db: Db;
  qa: Qa;
  marks: Marks;
}

async function setFollow(
  marks: Marks,
  caller: AsPerson,
  kind: keyof typeof MAX_FOLLOWS,
  target: string,
  isOn: boolean,
): Promise<void> {
  const followed = (await marks.of(caller))[kind];
  if ((followed?.has(target) ?? false) === isOn) return;
  if (isOn && (followed?.size ?? 0) >= MAX_FOLLOWS[kind]) {
    const things = kind === "followedPerson" ? "people" : "topics";
    throw new Problem(409, `A person follows at most ${MAX_FOLLOWS[kind]} ${things}.`);
  }
  await marks.set(caller, kind, target, isOn);
}

export async function followPerson(
  { qa, marks }: Following,
  caller: AsPerson,
  id: string,
  isOn: boolean,
): Promise<void> {
  if (isOn) {
    if (id === caller.viewer.person.id) throw invalid({ field: "id", message: "must be someone else" });
    await requirePerson(qa, caller, id);
  }
  await setFollow(marks, caller, "followedPerson", id, isOn);
}

/** Any name may be followed, so that the answer does not tell whether a topic is in use where the person cannot see. */
export async function followTopic(
  { db, marks }: Following,
  caller: AsPerson,
  id: string,
  isOn: boolean,
): Promise<void> {
  const [topic = id] = await presentNames(db, caller.org, [id]);
  await setFollow(marks, caller, "followedTopic", topic, isOn);
  // A follow that raced with a rename has stayed under the old name.
  if (topic !== id) await setFollow(marks, caller, "followedTopic", id, false);
}

/** A name that came from a rename is left out unless the person may see a question that has it. */
export async function followedTopics({ db, marks }: Following, caller: AsPerson): Promise<string[]> {
  const { org, viewer } = caller;
  const { followedTopic } = await marks.of(caller);
  if (!followedTopic?.size) return [];
  const { rows } = await sql<{ name: string }>`
    select name from unnest(${[...followedTopic]}::text[]) as name
    where name not in (select topic from topic_aliases where org = ${org})
      or (
        select true from question_topics
        where org = ${org} and topic = name and ${inSpaces(viewer.spacesAs("reader"))} limit 1)
    order by name`.execute(db);
  return rows.map(({ name }) => name);
}

export async function followedPeople({ db, marks }: Following, caller: AsPerson): Promise<Named[]> {
  const ids = [...((await marks.of(caller)).followedPerson ?? [])];
  return ids.map(await loadNames(db, caller, ids)).sort((a, b) => a.name.localeCompare(b.name, "en"));
}
