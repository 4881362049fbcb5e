export const PEOPLE = [
  { id: "ada", name: "Ada" },
  { id: "bo", name: "Bo" },
  { id: "cleo", name: "Cleo" },
  { id: "dan", name: "Dan" },
];

export interface Page {
  id: string;
  title: string;
  author: string;
  text: string;
  /** Everyone, when it is absent. */
  readers?: string[];
}

export const PAGES: Page[] = [
  { id: "coffee", title: "The coffee machine", author: "dan", text: "Descale it on Fridays." },
  { id: "deploys", title: "How we deploy", author: "dan", text: "In small steps, and never on Fridays." },
  { id: "leave", title: "Booking leave", author: "dan", text: "Tell your team, then go." },
  {
    id: "party",
    title: "Ada's surprise party",
    author: "dan",
    text: "Bring cake.",
    readers: ["bo", "cleo", "dan"],
  },
];
