import type { DemoQuestion } from "./question-types.ts";

export const ENGINEERING_QUESTIONS: DemoQuestion[] = [
  {
    title: "Why is the ride history query slow for riders with many rides?",
    topics: "postgres sql",
    by: "maya.okafor",
    hoursAgo: 30,
    votes: 9,
    body: `The history screen takes four seconds for couriers, who have about 20,000 rides each. Page 1 is fine and page 300 is not.

\`\`\`sql
select id, started_at, distance_m from rides
where rider = $1
order by started_at desc
limit 50 offset $2;
\`\`\`

There is an index on \`(rider, started_at)\`. What am I missing?`,
    answers: [
      {
        votes: 14,
        accepted: true,
        body: `\`offset\` reads every row that it skips, so page 300 reads 15,000 of them. Continue from the last row instead:

\`\`\`sql
select id, started_at, distance_m from rides
where rider = $1 and (started_at, id) < ($2, $3)
order by started_at desc, id desc
limit 50;
\`\`\`

Add \`id\` to the index, because two rides can start in the same second.`,
        comments: ["The fleet dashboard has the same query. I have opened a ticket for it."],
      },
      {
        votes: 4,
        body: "Does anyone scroll to page 300? The logs say it is the export that does. That could be one streamed query.",
      },
      {
        votes: 1,
        against: 3,
        body: "We could cache each page for an hour.",
        comments: ["Then a ride that has just ended would be missing for an hour."],
      },
    ],
  },
  {
    title: "How do I roll back a firmware release that is half way out?",
    topics: "firmware releases on-call",
    hoursAgo: 200,
    votes: 17,
    body: "Suppose I am on call and 30% of bikes have a bad build. What do I do first?",
    answers: [
      {
        votes: 22,
        accepted: true,
        body: `1. **Pause first.** That needs nobody's approval.
2. Release the old build under a *higher* number: bikes refuse to go down.
3. Tell Support which frame numbers are affected.

\`\`\`bash
rollout pause 4.18.0 --reason "battery drain"
rollout reissue 4.17.2 --as 4.18.1 --only-from 4.18.0
\`\`\``,
        comments: ["Step 2 needs a second signer, so page the secondary early."],
      },
      { votes: 6, body: "Bikes under 20% charge put off any update, so expect a tail of about a week." },
    ],
  },
  {
    title: "Can I undo a firmware rollout?",
    topics: "firmware",
    hoursAgo: 52,
    votes: 1,
    body: "I cannot find a button for it in the release console.",
    repeats: "How do I roll back a firmware release that is half way out?",
  },
  {
    title: "Reading battery temperature gives 6,553 degrees on cold mornings",
    topics: "c++ firmware battery",
    hoursAgo: 75,
    votes: 11,
    body: `Only on the outdoor rig, and only before nine.

\`\`\`cpp
uint16_t raw = (frame[2] << 8) | frame[3];
float celsius = raw / 10.0f;
\`\`\``,
    answers: [
      {
        votes: 19,
        accepted: true,
        by: "maya.okafor",
        body: `The sensor sends a signed value, and it is below zero out there.

\`\`\`cpp
auto raw = static_cast<int16_t>((frame[2] << 8) | frame[3]);
\`\`\``,
        comments: ["That also explains the overheating alerts from Oslo."],
      },
    ],
  },
  {
    title: "Which time zone should a ride's date be in?",
    topics: "python sql",
    hoursAgo: 410,
    votes: 5,
    body: "The weekly report and the app disagree about rides near midnight.",
    answers: [
      {
        votes: 8,
        body: "Store UTC, and take the date in the zone where the ride began:\n\n```python\nday = ride.started_at.astimezone(ZoneInfo(ride.zone)).date()\n```",
      },
      {
        votes: 7,
        against: 2,
        body: "For finance, keep to head office time, or the months will not match the invoices.",
      },
    ],
  },
  {
    title: "Is there a way to test Bluetooth pairing without a bike?",
    topics: "bluetooth testing app",
    hoursAgo: 5,
    votes: 3,
    body: "I work from home three days a week, and live on the fourth floor.",
  },
  {
    title: "Who owns the warehouse label printer service?",
    topics: "c# shipping",
    hoursAgo: 120,
    votes: 2,
    body: "It is our only C# service, its certificate runs out next month, and its last commit is three years old.",
  },
];
