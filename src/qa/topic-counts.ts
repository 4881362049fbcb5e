import { sql } from "kysely";
import type { AsPerson, Resident } from "../permissions/permissions.ts";
import { coalesce } from "../platform/coalesce.ts";
import type { Db } from "../platform/database/database.ts";

export interface TopicCount {
  id: string;
  questions: number;
}

/** The spaces in which a question changed after a version, each with the topics of all its questions. */
async function readChangedSpaces(db: Db, org: string, after: number | undefined) {
  const changed = sql`select distinct space from items where org = ${org} and kind = 'question' and version > ${after}`;
  // An id holds no line break, and splitting one text is far quicker than parsing rows.
  const topics = sql`string_agg(topic, e'\n')`;
  const spaces =
    after === undefined
      ? sql`select space, ${topics} from question_topics where org = ${org} group by space`
      : sql`select space, (select ${topics} from question_topics where org = ${org} and space = changed.space)
            from (${changed}) as changed`;
  const { rows } = await sql<{ space: string; topics: string | null }>`
    select * from (${spaces}) as spaces (space, topics)`.execute(db);
  return rows;
}

/** An organisation's topics by space, at four bytes for each use. The database would count every row for every viewer. */
class TopicUses {
  readonly #numbers = new Map<string, number>();
  readonly #bySpace = new Map<string, Int32Array>();
  #version: number | undefined;

  readonly #catchUp = coalesce(async (requests: { db: Db; caller: AsPerson }[]) => {
    const version = requests.reduce((latest, { caller }) => Math.max(latest, caller.versions.items), 0);
    if (!requests[0] || this.#isAt(version)) return;
    const { db, caller } = requests[0];
    const numberOf = (topic: string) => this.#numbers.getOrInsertComputed(topic, () => this.#numbers.size);
    for (const { space, topics } of await readChangedSpaces(db, caller.org, this.#version))
      this.#bySpace.set(space, new Int32Array(topics?.split("\n").map(numberOf) ?? []));
    this.#version = version;
  });

  #isAt(version: number): boolean {
    return this.#version !== undefined && this.#version >= version;
  }

  async countFor(db: Db, caller: AsPerson): Promise<TopicCount[]> {
    if (!this.#isAt(caller.versions.items)) await this.#catchUp({ db, caller });
    const counts = new Int32Array(this.#numbers.size);
    for (const space of caller.viewer.spacesAs("reader"))
      for (const number of this.#bySpace.get(space) ?? []) counts[number] = (counts[number] as number) + 1;
    const used: TopicCount[] = [];
    for (const [id, number] of this.#numbers)
      if (counts[number]) used.push({ id, questions: counts[number] });
    return used;
  }
}

const usesOf = new WeakMap<Resident, TopicUses>();

/** Every topic that has a question in a space that the person may read, in no order. */
export function countTopics(db: Db, caller: AsPerson): Promise<TopicCount[]> {
  return usesOf.getOrInsertComputed(caller.resident, () => new TopicUses()).countFor(db, caller);
}
