import { chunksOf } from "../../src/platform/collections.ts";
import { backEnd, client, idsOf, type Org } from "../support/client.ts";
import { ROOT_KEY } from "../support/environment.ts";
import { rounded, scoresByFormula } from "../support/formula.ts";
import { COUNTED, type Company, SECRETS, TOPIC } from "./company.ts";

type Fact = [stored: string[], recorded: string[]];

async function select(url: string, { id }: Company, line: string, from: string): Promise<string[]> {
  const ofOrg = `org IN (SELECT org FROM organisations WHERE id = '${id}')`;
  const query = `SELECT concatWithSeparator(' ', ${line}) AS line FROM ${from.replace("OURS", ofOrg)}`;
  const { output } = await client(url, ROOT_KEY).post("/sql", { query, format: "json" });
  return output.split("\n").flatMap((row: string) => (row ? JSON.parse(row).line : []));
}

async function answersTo(org: Org, question: string) {
  const answers: { id: string; body: string; up: number; down: number }[] = [];
  for (let cursor: string | null = ""; cursor !== null;) {
    const page = await org.as("ann").get(`/questions/${question}?sort=newest&limit=100${cursor}`);
    answers.push(...page.answers);
    cursor = page.next && `&cursor=${encodeURIComponent(page.next)}`;
  }
  return answers;
}

/** For each kind of write, what Foyer holds beside what it acknowledged, as lines of text. */
async function readFacts(url: string, company: Company): Promise<Record<string, Fact>> {
  const { record, candidates } = company;
  const org = backEnd(url, company.id, company.apiKey);
  const field = async (person: string, path: string, name: string): Promise<string[]> =>
    (await org.as(person).all(path)).map((item) => item[name]);

  const found: string[] = [];
  for (const words of chunksOf(record.questions, 50))
    found.push(...(await field("ann", `/search?q=${words.join("+")}`, "title")));
  const answers = await answersTo(org, company.question);
  const votes = (dir: number, answer = "") =>
    [...record.votes].filter(([key, cast]) => cast === dir && key.startsWith(answer)).length;
  const events = (type: string, id: string) =>
    record.events.filter((event) => event.type === type && event.page === id).length;
  const counts = [
    ...COUNTED.map((id) => `${id} ${events("view", id)} ${events("comment", id)} 0`),
    `discussed 0 ${record.comments.length} ${record.likes.size}`,
  ];
  const trending: { items: { id: string; score: number }[]; rankedAt: string } =
    await org.get("/admin/trending");
  const scores = (all: Iterable<readonly [string, number]>) =>
    Object.entries(rounded(all)).flatMap(([id, score]) => (COUNTED.includes(id) ? `${id} ${score}` : []));

  return {
    questions: [await field("ann", `/questions/tagged/${TOPIC}`, "title"), record.questions],
    search: [found, record.questions],
    answers: [answers.map(({ body }) => body), record.answers],
    posts: [await field("follower", "/feed/following", "body"), record.posts],
    comments: [await field("ann", "/pages/discussed/comments", "body"), record.comments],
    votes: [
      answers.filter(({ id }) => candidates.includes(id)).map(({ id, up, down }) => `${id} +${up} -${down}`),
      candidates.map((id) => `${id} +${votes(1, id)} -${votes(-1, id)}`),
    ],
    reputation: [
      [String((await org.as("expert").get("/me")).reputation)],
      [String(Math.max(10 * votes(1) - 2 * votes(-1), 0))],
    ],
    counts: [
      await select(
        url,
        company,
        "page, sum(views), sum(comments), sum(likes)",
        "page_daily WHERE OURS AND match(page, '^(counted|discussed)') GROUP BY page",
      ),
      counts.filter((line) => !line.endsWith(" 0 0 0")),
    ],
    scores: [
      scores(trending.items.map(({ id, score }) => [id, score] as const)),
      scores(scoresByFormula(record.events, Date.parse(trending.rankedAt))),
    ],
    views: [
      await select(url, company, "person, item", "events WHERE OURS AND person LIKE 'reader-%' GROUP BY ALL"),
      [...record.reads].flatMap(([reader, read]) => [...read].map((id) => `${reader} page:${id}`)),
    ],
    permissions: [
      idsOf(await org.as("watcher").get("/home?limit=100")).filter((id) => id in SECRETS),
      [...record.openSecrets],
    ],
  };
}

/** What is lost, and what is there twice or without having been acknowledged. It does none of the workers' work. */
export async function differences(url: string, company: Company): Promise<Record<string, object>> {
  const found: Record<string, object> = {};
  for (const [name, [stored, recorded]] of Object.entries(await readFacts(url, company))) {
    const unseen = new Set(recorded);
    const extra = stored.filter((line) => !unseen.delete(line));
    if (extra.length + unseen.size > 0) found[name] = { missing: [...unseen], extra };
  }
  return found;
}
