import { expect, test } from "vitest";
import { importDump } from "../../src/import/stackexchange/import-dump.ts";
import { toMarkdown } from "../../src/import/stackexchange/to-markdown.ts";
import { renderMarkdown } from "../../src/web/qa/markdown.ts";
import { answerIds, qaOrganisation } from "../qa/support.ts";
import { idsOf } from "../support/client.ts";
import { NOW, useFoyer } from "../support/foyer.ts";
import { answer, comment, dumpOf, question, xmlOf } from "./dumps.ts";

const foyer = useFoyer();

async function importing() {
  const org = await qaOrganisation(foyer);
  const notices: string[] = [];
  const env = { FOYER_URL: foyer.url, FOYER_API_KEY: org.apiKey };
  const progress = { update() {}, notice: (text: string) => void notices.push(text) };
  const run = (files: Parameters<typeof dumpOf>[0], options = {}) =>
    importDump(
      dumpOf(files),
      { space: "help", prefix: "se", ...options },
      { clock: () => NOW, env, progress },
    );
  return { org, notices, run };
}

const SITE = {
  Posts: [
    answer(1, 3, { Score: -2, OwnerUserId: 99 }),
    question(3, { Score: 5, OwnerUserId: 7, Tags: "<c++><sql>", AcceptedAnswerId: 4 }),
    answer(4, 3, { Score: 3, OwnerUserId: 8 }),
    question(5, { Tags: "|c#|sql|" }),
    { Id: 6, PostTypeId: 5 },
    answer(7, 404),
  ],
  Users: [
    { Id: 7, DisplayName: "Seven" },
    { Id: 8, DisplayName: "Eight" },
  ],
  Comments: [comment(1, 4, { UserId: 7 }), comment(2, 6), comment(3, 5)],
  Votes: [
    { PostId: 4, VoteTypeId: 3 },
    { PostId: 4, VoteTypeId: 2 },
    { PostId: 4, VoteTypeId: 1 },
  ],
  PostLinks: [
    { PostId: 5, RelatedPostId: 3, LinkTypeId: 3 },
    { PostId: 3, RelatedPostId: 5, LinkTypeId: 1 },
  ],
};

test("a dump brings its posts, topics, votes, acceptances, duplicates and comments, and tells nobody", async () => {
  const { org, notices, run } = await importing();
  expect(await run(SITE)).toContain("Imported 2 questions, 2 answers, 2 comments, 3 users");
  expect(notices.join()).toMatch(/1 answer to questions that the dump lacks.*1 comment/);
  expect(await org.read("se-3")).toMatchObject({
    author: { id: "se-7", name: "Seven" },
    createdAt: "2015-03-04T05:06:07.080Z",
    topics: ["c++", "sql"],
    score: 5,
    acceptedAnswer: "se-4",
    closed: null,
    answers: [
      { id: "se-4", up: 4, down: 1 },
      { id: "se-1", up: 0, down: 2 },
    ],
  });
  expect(await org.read("se-5")).toMatchObject({ topics: ["c#", "sql"], closed: { duplicateOf: "se-3" } });
  expect((await org.as("cy").get("/answers/se-4/comments")).items).toMatchObject([{ body: "Comment 1" }]);
  expect(await org.reputation("se-8")).toBe(40 - 2 + 15);
  for (const person of ["se-7", "se-8"]) expect((await org.as(person).get("/inbox")).items).toEqual([]);
  expect(await run(SITE)).toContain("New or changed: 0.");
});

test("a newer dump updates scores and texts, and undoes nothing that people did meanwhile", async () => {
  const { org, run } = await importing();
  await run(SITE);
  await org.vote("cy", "se-4", 1);
  await org.as("mo").patch("/questions/se-3", { title: "Ours", body: "Our text" });
  await org.as("se-7").post("/questions/se-3/accept", { answer: null });
  await org.as("mo").delete("/answers/se-1");
  await org.as("mo").delete("/comments/se-comment-1");
  await org.as("mo").post("/questions/se-5/merge", { into: "se-3" });
  await org.delete("/users/se-8");
  await org.read("se-3");

  const newer = SITE.Posts.map((post) => ({ ...post, Score: 10, Body: "<p>Newer</p>" }));
  await run({ ...SITE, Posts: [...newer, answer(8, 5, { OwnerUserId: 8 })] });
  await org.refresh();
  expect(await org.read("se-3")).toMatchObject({
    title: "Ours",
    body: "Our text",
    score: 10,
    acceptedAnswer: null,
    answers: [
      { id: "se-4", score: 11, body: "Newer", author: { id: "" } },
      { id: "se-8", author: { id: "" } },
    ],
  });
  expect((await org.as("cy").get("/answers/se-4/comments")).items).toEqual([]);
  expect(idsOf(await org.as("cy").get("/questions"))).toEqual(["se-3"]);
  expect((await org.as("se-8").send("GET", "/me")).status).toBe(403);
});

test("posts alone are enough, and a second site needs a prefix of its own", async () => {
  const { org, notices, run } = await importing();
  await run({ posts: SITE.Posts });
  expect(notices.filter((notice) => notice.startsWith("The dump has no"))).toHaveLength(4);
  const other = { Posts: [question(3, { CreationDate: "2020-01-01T00:00:00", Title: "Other" })] };
  await expect(run(other)).rejects.toThrow(/se-3 exists already.*prefix/);
  await expect(run(SITE, { space: "secret" })).rejects.toThrow("another space");
  await run(other, { prefix: "ops", space: "new" });
  expect(answerIds(await org.read("se-3"))).toEqual(["se-4", "se-1"]);
  expect((await org.as("cy").send("GET", "/questions/ops-3")).status).toBe(404);
});

test("references that XML forbids and dumps hold all the same are read", async () => {
  const { org, run } = await importing();
  await run({ Posts: xmlOf("posts", [question(1)]).replace("Title 1", "&#xD83C;&#xDF7A;&#x0; &amp;amp;") });
  expect((await org.read("se-1")).title).toBe("🍺 &amp;");
});

test("a bad dump is refused with its file and line, and nothing is stored", async () => {
  const { org, run } = await importing();
  const faults = [
    [{ Users: [] }, "has no Posts.xml"],
    [{ Posts: xmlOf("posts", SITE.Posts).slice(0, -30) }, /Posts.xml, line 8: not well-formed/],
    [{ Posts: xmlOf("votes", []) }, "found <votes>"],
    [
      { Posts: [question(1), question(2, { Score: "many" })] },
      'line 4, column Score: "many" is not a whole number',
    ],
    [{ Posts: [question(1), answer(1, 1)] }, "line 4: the Id 1 is used"],
    [{ ...SITE, Comments: [comment(1, 3, { CreationDate: "today" })] }, /Comments.xml has 1 problem/],
    [{ Posts: `<!DOCTYPE posts [<!ENTITY a "b">]><posts><row Title="&a;"/></posts>` }, "undefined entity"],
  ];
  for (const [files, words] of faults) await expect(run(files)).rejects.toThrow(words);
  expect((await org.as("cy").get("/questions")).items).toEqual([]);
});

test.for([
  "<p>a * b _c_ &lt;kbd&gt; &amp;lt; ~~d~~ <kbd>Esc</kbd> <s>old</s> <code>a`b</code></p>",
  "<p>1) not a list</p>",
  '<ol start="3"><li><p>Run</p><pre><code>a &lt; b\n\n```\n  c\n</code></pre></li></ol>',
  "<table><thead><tr><th>a</th><th>b</th></tr></thead><tbody><tr><td></td><td>c|d</td></tr></tbody></table>",
])("imported HTML looks the same after its turn into Markdown: %s", (html) => {
  const compact = (text: string) => text.replace(/>\n+(?=<|$)/g, ">");
  expect(compact(renderMarkdown(toMarkdown(html)))).toBe(html);
});

test("imported HTML loses its scripts and keeps its code's language", () => {
  expect(toMarkdown('<p onclick="a()">Hi<script>b()</script> <a href="javascript:c()">there</a></p>')).toBe(
    "Hi there",
  );
  expect(toMarkdown('<pre class="lang-py prettyprint-override"><code>x\n</code></pre>')).toBe(
    "```py\nx\n```",
  );
});
