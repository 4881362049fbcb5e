import { randomUUID } from "node:crypto";
import { pagesAs } from "../support/pages.ts";
import { event, group, page, space, user, views } from "../support/records.ts";

async function useQuestions(org, zed) {
  const ann = org.as("ann");
  const ask = (asker, title) =>
    asker.post("/questions", { title, body: "Why?", space: "private", topics: ["pay"] });
  const [own, other] = [await ask(zed, "How is leave counted?"), await ask(ann, "When is pay day?")];
  const answer = await zed.post(`/questions/${other.id}/answers`, { body: "On the 25th" });
  await ann.post(`/questions/${own.id}/answers`, { body: "In days" });
  await ann.post(`/answers/${answer.id}/vote`, { dir: 1 });
  await ann.post(`/questions/${other.id}/accept`, { answer: answer.id });
  await zed.post(`/questions/${other.id}/view`);
  await zed.post(`/questions/${other.id}/vote`, { dir: 1 });
  await zed.post(`/questions/${other.id}/comments`, { body: "Which office?" });
  await zed.post(`/questions/${other.id}/flags`, { reason: "spam" });
  await zed.patch(`/questions/${other.id}`, { body: "Edited" });
  await org.refresh();
  for (const { id } of [own, other]) await ann.get(`/questions/${id}`);
  await zed.post(`/questions/${own.id}/close`, { reason: "outdated" });
  await zed.delete(`/questions/${(await ask(zed, "Never mind")).id}`);
}

async function useFeeds(org, zed, id) {
  await zed.put("/topics/pay/follow");
  await zed.put("/users/ann/follow");
  await org.as("ann").put(`/users/${id}/follow`);
  await zed.post("/posts", { body: `Hello from ${id}`, space: "forum" });
  for (const reader of [zed, org.as("ann")]) await reader.get("/home?include=questions,following");
}

/** An organisation in which one person, whose id, name and email occur nowhere else, has used every feature. */
export async function withBusyPerson(foyer) {
  const mark = randomUUID().slice(0, 8);
  const person = { id: `zed-${mark}`, name: `Zedekiah ${mark}`, email: `z.${mark}@example.com` };
  const { id } = person;
  const subject = `user:${id}`;
  const org = await foyer.organisation(
    user(id, { ...person, admin: true }),
    group("team", [subject, "user:ann"]),
    space("private", [subject, "user:ann"], "admin"),
    space("forum", ["everyone"], "writer"),
    ["read", "liked", "hidden", "fresh"].map((name) => page(name)),
    page("written", { author: id }),
    page("restricted", { restrictedTo: [subject] }),
  );
  const zed = org.as(id);
  await org.report(
    ["read", "liked", "written", "fresh"].flatMap((name) => views(name, 3)),
    ["view", "like", "comment"].map((type) => event(type, "liked", id, foyer.now - 1000)),
  );
  await zed.post("/pages/read/view");
  await zed.put("/pages/liked/like");
  await zed.put("/pages/hidden/hide");
  await zed.post("/pages/read/comments", { body: "A remark" });
  await zed.patch("/admin/settings", { allowPublic: true });
  await org.post("/admin/sign-in-links", { user: id });
  await useQuestions(org, zed);
  await useFeeds(org, zed, id);

  const token = await org.withToken(id);
  const pages = await pagesAs(foyer, org, id);
  await zed.home();
  await zed.post("/home/clicks/fresh");
  await zed.get("/search?q=sabbatical");
  await zed.post("/admin/experiments", { name: "Younger pages", formula: { agePenalty: 1 } });
  await zed.get("/analytics/groups");
  await org.refresh();
  await zed.home();
  await org.as("ann").home();
  return { org, person, zed, token, pages };
}
