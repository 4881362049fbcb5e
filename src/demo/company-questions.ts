import type { DemoQuestion } from "./question-types.ts";

/** By space. */
export const COMPANY_QUESTIONS: Record<string, DemoQuestion[]> = {
  handbook: [
    {
      title: "Can I carry unused holiday into next year?",
      topics: "policy benefits",
      hoursAgo: 600,
      votes: 21,
      body: "I have eight days left and a launch in the way.",
      answers: [
        {
          votes: 26,
          accepted: true,
          by: "hana.sato",
          body: "Five days carry over by themselves, to be used by the end of March. For more, your manager only has to write to us.",
          comments: [
            "Is that five for part-timers too?",
            "It is in proportion: four days on a four-day week.",
          ],
        },
      ],
    },
    {
      title: "Does the staff bike scheme cover a cargo bike?",
      topics: "benefits cargo",
      by: "priya.raman",
      hoursAgo: 96,
      votes: 12,
      body: "The page lists only the city models, and I have two children to get to nursery.",
      answers: [
        {
          votes: 15,
          by: "hana.sato",
          body: "Yes, from launch day. The monthly amounts before tax:\n\n| Model | 12 months | 24 months |\n| --- | --: | --: |\n| City | £110 | £55 |\n| Cargo | £190 | £95 |\n\nChild seats count as part of the bike.",
        },
        {
          votes: 5,
          body: "Borrow the prototype for a weekend first. Mine did not fit through the garden gate.",
        },
      ],
    },
    {
      title: "How do I claim a train ticket when I have lost the receipt?",
      topics: "finance policy",
      by: "sam.whitlock",
      hoursAgo: 20,
      votes: 4,
      body: "It was £38, for a customer visit in my first week.",
      answers: [
        {
          votes: 6,
          body: "Under £50 a line from your bank statement will do. Tick *No receipt* and attach that.",
        },
      ],
    },
  ],
  support: [
    {
      title: "A customer's battery shows three red flashes and will not charge. Replace it?",
      topics: "battery warranty",
      by: "diego.ferrer",
      hoursAgo: 48,
      votes: 8,
      body: "The bike is five months old, and lives in an unheated garage.",
      answers: [
        {
          votes: 13,
          accepted: true,
          body: "Not yet. Three flashes mean that it is too cold to charge. Ask them to bring it indoors for two hours.\n\n> **Five** flashes are a cell fault: tell them to stop using it, and book a collection.",
        },
        { votes: 3, body: "There is a saved reply for this now, called *Cold battery*." },
      ],
    },
    {
      title: "May I give a stolen bike's location to its owner?",
      topics: "security policy",
      hoursAgo: 300,
      votes: 14,
      body: "The caller wanted to go and fetch it herself.",
      answers: [
        {
          votes: 16,
          accepted: true,
          by: "diego.ferrer",
          body: "No, for her own safety. Take the crime reference number and pass it to the recovery team, who share the location with the police.",
        },
      ],
    },
  ],
  sales: [
    {
      title: "What range can I promise a courier fleet in winter?",
      topics: "fleets battery cargo",
      hoursAgo: 150,
      votes: 7,
      body: "The brochure says 90 km. They want a figure in the contract.",
      answers: [
        { votes: 10, body: "Promise **55 km**. Nine in ten loaded rides managed that last January." },
        {
          votes: 4,
          body: "Quote a second battery for each bike. The last fleet swaps at lunch and has stopped asking about range.",
        },
      ],
    },
  ],
  product: [
    {
      title: "Where are the recordings of the commuter interviews?",
      topics: "research",
      hoursAgo: 9,
      votes: 2,
      body: "I would like two short clips about locking habits for the all-hands.",
    },
  ],
  workshop: [
    {
      title: "What belt tension is right for the cargo bike?",
      topics: "repairs cargo",
      by: "noor.haddad",
      hoursAgo: 60,
      votes: 5,
      body: "The service manual only gives the city bike's figure.",
      answers: [
        {
          votes: 7,
          accepted: true,
          body: "Between 60 and 70 Hz, measured unloaded at three positions of the crank. We will add it to the manual.",
        },
      ],
    },
  ],
  people: [
    {
      title: "Do the draft salary bands apply to offers that are already out?",
      topics: "compensation",
      by: "hana.sato",
      hoursAgo: 26,
      votes: 2,
      body: "Two candidates would be just under the new minimum.",
      answers: [
        { votes: 3, body: "Raise both offers now. It is better than correcting them in their first month." },
      ],
    },
  ],
};
