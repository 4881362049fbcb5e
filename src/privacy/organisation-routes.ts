import { z } from "zod";
import { requireOrganisation } from "../catalog/organisations.ts";
import { lockVersions } from "../catalog/versions.ts";
import type { Guards } from "../identity/guards.ts";
import type { Db } from "../platform/database/database.ts";
import { id, pageOf, pagingQuery } from "../platform/fields.ts";
import { API, type Route, route } from "../platform/http/route.ts";
import { cutPage, readCursorAs } from "../platform/keyset.ts";

function deleteOrganisation(db: Db, organisationId: string): Promise<void> {
  return db.transaction().execute(async (transaction) => {
    const found = await requireOrganisation(transaction, organisationId);
    // Writers take these first, so waiting here keeps the cascade from deadlocking with them.
    await lockVersions(transaction, found.org);
    await transaction.deleteFrom("organisations").where("org", "=", found.org).execute();
    await transaction.insertInto("pending_erasures").values({ org: found.org }).execute();
  });
}

export function organisationRoutes({ db, guards }: { db: Db; guards: Guards }): Route[] {
  return [
    route({
      method: "GET",
      path: `${API}/orgs`,
      summary: "The organisations, by id",
      guard: guards.operator,
      query: pagingQuery,
      returns: pageOf(z.object({ id, name: z.string(), people: z.number() })),
      async handle({ query: { limit, cursor } }) {
        const [after] = readCursorAs(cursor, z.tuple([id])) ?? [""];
        const rows = await db
          .selectFrom("organisations")
          .select(({ selectFrom }) => [
            "id",
            "name",
            selectFrom("people")
              .select(({ fn }) => fn.countAll<number>().as("count"))
              .whereRef("people.org", "=", "organisations.org")
              .$asScalar()
              .$notNull()
              .as("people"),
          ])
          .where("id", ">", after)
          .orderBy("id")
          .limit(limit + 1)
          .execute();
        return cutPage(rows, limit, ({ id }) => [id]);
      },
    }),
    route({
      method: "DELETE",
      path: `${API}/orgs/:id`,
      summary: "Delete an organisation and everything of it",
      guard: guards.operator,
      params: z.object({ id }),
      handle: ({ params }) => deleteOrganisation(db, params.id),
    }),
    route({
      method: "GET",
      path: `${API}/erasures`,
      summary: "Count the erasures that have not yet reached every store",
      guard: guards.operator,
      returns: z.object({ pending: z.number() }),
      handle: () =>
        db
          .selectFrom("pending_erasures")
          .select(({ fn }) => fn.countAll<number>().as("pending"))
          .executeTakeFirstOrThrow(),
    }),
  ];
}
