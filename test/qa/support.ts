import type { Org } from "../support/client.ts";
import type { useFoyer } from "../support/foyer.ts";
import { CROWD, user } from "../support/records.ts";

const grants = (...pairs: [string, string][]) => pairs.map(([subject, role]) => ({ subject, role }));

/** Everyone writes in `help`, where Mo is the admin. Only Ann and Mo are in `secret`. Dee is the organisation's admin. */
export const QA_CAST = [
  user("mo"),
  user("dee", { admin: true }),
  { kind: "space", id: "help", name: "Help", grants: grants(["everyone", "writer"], ["user:mo", "admin"]) },
  {
    kind: "space",
    id: "secret",
    name: "Secret",
    grants: grants(["user:ann", "writer"], ["user:mo", "admin"]),
  },
];

export function withQa(org: Org) {
  const vote = (person: string, answer: string, dir: number) =>
    org.as(person).post(`/answers/${answer}/vote`, { dir });
  return {
    ...org,
    vote,
    /** The status of a call such as `POST /questions`. */
    async status(person: string, call: string, body?: object) {
      const [method, path] = call.split(" ") as [string, string];
      return (await org.as(person).send(method, path, body)).status;
    },
    ask: async (more = {}, person = "ann"): Promise<string> =>
      (
        await org
          .as(person)
          .post("/questions", { title: "How?", body: "Tell me.", space: "help", topics: [], ...more })
      ).id,
    answer: async (question: string, person = "bob", body = "Like this."): Promise<string> =>
      (await org.as(person).post(`/questions/${question}/answers`, { body })).id,
    read: (question: string, query = "", person = "cy") =>
      org.as(person).get(`/questions/${question}?${query}`),
    /** Votes by that many different people of the crowd. */
    crowdVotes: (answer: string, up: number, down = 0) =>
      Promise.all(
        CROWD.slice(0, up + down).map((person, index) => vote(person, answer, index < up ? 1 : -1)),
      ),
    async reputation(person: string): Promise<number> {
      await org.refresh();
      return (await org.as(person).get("/me")).reputation;
    },
  };
}

/** An organisation in which anyone may vote down, unless other privileges are given. */
export async function qaOrganisation(
  foyer: ReturnType<typeof useFoyer>,
  privileges: object = { downvote: 0 },
) {
  const org = await foyer.organisation(QA_CAST);
  await org.patch("/admin/settings", { privileges });
  return withQa(org);
}

export const answerIds = (thread: { answers: { id: string }[] }) => thread.answers.map(({ id }) => id);
