import type { Team } from "./company.ts";

export interface DemoSpace {
  id: string;
  name: string;
  /** The team that writes it. */
  team: Team;
  readers: "everyone" | "everyone and partners" | "team";
  /** Titles, each followed by its topics. */
  pages: string[];
  /** Pages that only leadership and the space's team may open. */
  restricted?: string[];
}

export const SPACES: DemoSpace[] = [
  {
    id: "handbook",
    name: "Handbook",
    team: "people",
    readers: "everyone",
    pages: [
      "Your first week at Wrenfield #onboarding",
      "Parental leave: what changes this year #benefits #policy",
      "How to claim expenses #policy #finance",
      "Working from another country #policy #remote",
      "The staff bike scheme #benefits",
      "Career levels and how promotion works #careers",
      "How we write: a short style guide #writing",
      "Meeting-free Wednesdays, six months on #remote",
      "Booking time off #policy",
      "Spend your learning budget #benefits #careers",
      "All-hands notes and recording #planning",
      "Giving feedback that helps #careers",
    ],
  },
  {
    id: "engineering",
    name: "Engineering",
    team: "engineering",
    readers: "everyone",
    pages: [
      "Post-mortem: the firmware update that drained batteries #incident #firmware #battery",
      "On-call runbook #on-call",
      "Moving ride history to PostgreSQL #postgres #architecture",
      "Proposal: one release train for app and firmware #releases #firmware",
      "Set up your laptop in 20 minutes #onboarding",
      "Why Bluetooth pairing fails on some phones #app #bluetooth",
      "How we review code #practices",
      "Estimating range in cold weather #battery",
      "Post-mortem: checkout down for 41 minutes #incident #postgres",
      "Feature flags: naming and clean-up #releases #practices",
      "The build is twice as fast. Here is how #practices",
      "Signing and rolling back firmware #firmware #security",
      "Architecture of the theft tracker #architecture #security",
      "Motor controller test rig #firmware #testing",
      "API guidelines #architecture #practices",
      "Flaky tests: the ten worst and their owners #testing",
    ],
    restricted: ["Penetration test: open findings #security"],
  },
  {
    id: "product",
    name: "Product",
    team: "product",
    readers: "everyone",
    pages: [
      "Roadmap for the next two quarters #planning",
      "What 40 commuters told us about theft #research",
      "Cargo bike launch plan #cargo #launch",
      "The new ride screen: designs for comment #app #design",
      "Why people stop using the app after a month #research #app",
      "Design system: colour and contrast #design",
      "Subscription trial: results #pricing #research",
      "Child seat safety requirements #cargo #safety",
      "How we decide what to build #planning",
      "Riding with gloves: a study of the handlebar controls #research #design",
      "Release notes for app 5.2 #app #releases",
    ],
  },
  {
    id: "support",
    name: "Support",
    team: "support",
    readers: "everyone",
    pages: [
      "Top ten reasons customers wrote to us this month #research",
      "Troubleshooting a battery that will not charge #battery",
      "Refunds and goodwill: what you can decide alone #policy",
      "When to wake an engineer #on-call #incident",
      "Helping a customer whose bike was stolen #security",
      "Saved replies for delivery delays #shipping #writing",
      "Known issues in app 5.2 #app #bluetooth",
      "Warranty claims, step by step #warranty",
      "Shadowing plan for new agents #onboarding",
    ],
  },
  {
    id: "sales",
    name: "Sales",
    team: "sales",
    readers: "everyone",
    pages: [
      "How we won the city courier fleet #fleets #cargo",
      "Fleet price list #pricing #fleets",
      "Answers to the five hardest objections #fleets",
      "Running a test-ride day #launch",
      "Leasing explained in one page #pricing #finance",
      "Trade fair debrief #launch",
      "Your first 30 days in Sales #onboarding",
    ],
    restricted: ["Discount limits by account #pricing"],
  },
  {
    id: "operations",
    name: "Operations",
    team: "operations",
    readers: "everyone",
    pages: [
      "The warehouse move: dates and what to expect #shipping #planning",
      "Storing and shipping batteries safely #battery #safety #shipping",
      "Frame supplier audit #suppliers",
      "Spotting a phishing email #security",
      "Office guide: desks, showers and bike parking #onboarding",
      "Recycling returned batteries #battery",
      "Buying software: who approves what #finance #policy",
      "Lead times for spare parts #suppliers #warranty",
    ],
  },
  {
    id: "workshop",
    name: "Partner workshop",
    team: "support",
    readers: "everyone and partners",
    pages: [
      "Service manual: belt drive #repairs",
      "Motor error codes #repairs #firmware",
      "Ordering spare parts #suppliers",
      "Checklist before handing over a new bike #safety",
      "Bulletin: check the rear brake mount #safety #repairs",
      "Getting paid for warranty work #warranty",
    ],
  },
  {
    id: "people",
    name: "People team",
    team: "people",
    readers: "team",
    pages: [
      "Salary bands: draft for review #careers #finance",
      "Engagement survey: results by team #research",
      "Hiring plan #planning",
      "Handling a grievance #policy",
      "Themes from exit interviews #careers",
    ],
  },
  {
    id: "leadership",
    name: "Leadership",
    team: "leadership",
    readers: "team",
    pages: [
      "Board pack #finance #planning",
      "Should we open a second factory? #suppliers #planning",
      "Cash forecast #finance",
      "Notes from the strategy days #planning",
    ],
  },
];
