import assert from "node:assert";
import { newOrganisation } from "../test/support/client.ts";
import { createHotQuestion, votingOn } from "./qa-question.ts";
import { startBaseline, startInstallation } from "./support/processes.ts";
import { report } from "./support/report.ts";
import { runWrk, sideBySide } from "./support/wrk.ts";

/** The hot question's page, read by people who are signed out. Bare Hono takes no votes, and so has the machine to itself. */
export async function benchPublicQuestion(): Promise<void> {
  const [foyer, bare] = await Promise.all([startInstallation("servers"), startBaseline("bare-hono")]);
  try {
    const org = await newOrganisation(foyer.url);
    const question = await createHotQuestion(org);
    await org.patch("/admin/settings", { allowPublic: true });
    const grants = [
      { subject: "everyone", role: "writer" },
      { subject: "public", role: "reader" },
    ];
    await org.put("/spaces/help", { name: "Help", grants });
    const path = `/o/${org.id}/questions/${question.id}`;
    assert.match(await (await fetch(foyer.url + path)).text(), /900 answers/);

    const whileVoting = votingOn(foyer.url, question, question.tokens);
    const reading = (encoding: string) => () => whileVoting(() => runWrk(foyer.url, [{ path, encoding }]));
    const loads = await sideBySide({
      bare: () => runWrk(bare.url, [{ path, encoding: "gzip" }]),
      gzipped: reading("gzip, deflate, br"),
      plain: reading(""),
    });
    const share = ({ perSecond }: { perSecond: number }): number => (100 * perSecond) / loads.bare.perSecond;
    report("a hot question, signed out, against bare Hono", share(loads.gzipped), { atLeast: 60 }, "%");
    console.log(`       the same for a client that takes no gzip: ${share(loads.plain).toFixed(1)}%`);
  } finally {
    await Promise.all([foyer.stop(), bare.stop()]);
  }
}
