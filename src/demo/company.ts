/** A made-up maker of electric bikes. Any likeness to a real company or person is chance. */
export const COMPANY = { id: "wrenfield", name: "Wrenfield Cycles" };

export const TEAMS = {
  engineering: "Engineering",
  product: "Product and design",
  support: "Customer support",
  sales: "Sales",
  operations: "Operations",
  people: "People team",
  leadership: "Leadership",
  partners: "Partner shops",
};
export type Team = keyof typeof TEAMS;

export interface DemoPerson {
  id: string;
  name: string;
  team: Team;
}

const person = (name: string, team: Team): DemoPerson => ({
  id: name.toLowerCase().replace(" ", "."),
  name,
  team,
});

/** The people whom a visitor can be. The made-up activity leaves them alone, so their home pages are the visitor's. */
export const CAST = [
  { ...person("Maya Okafor", "engineering"), about: "Engineer, and admin of the Engineering space" },
  { ...person("Tom Lindqvist", "operations"), about: "Admin of the organisation" },
  { ...person("Priya Raman", "product"), about: "Product designer" },
  { ...person("Diego Ferrer", "support"), about: "Support agent" },
  { ...person("Hana Sato", "people"), about: "Sees the private People team space" },
  { ...person("Ruth Adler", "leadership"), about: "Sees Leadership and restricted pages" },
  { ...person("Sam Whitlock", "sales"), about: "New in Sales, and has read nothing yet" },
  { ...person("Noor Haddad", "partners"), about: "Guest from a partner shop" },
];
export const ADMIN = "tom.lindqvist";
export const NEWCOMER = "sam.whitlock";

const FIRST_NAMES =
  "Aiko Ben Carla Dev Elena Femi Greta Hugo Imani Jonas Keira Luis Mei Nils Olga Pavel Rosa".split(" ");
const LAST_NAMES =
  "Abara Brandt Costa Duval Eriksen Farouk Grant Huang Ivanov Joshi Keane Moreau Novak".split(" ");
const HEADCOUNT = {
  engineering: 42,
  product: 14,
  support: 20,
  sales: 16,
  operations: 14,
  people: 7,
  leadership: 6,
  partners: 6,
};

/** The two lists' lengths share no factor, so no name repeats. */
export const COLLEAGUES: DemoPerson[] = Object.entries(HEADCOUNT)
  .flatMap(([team, count]) => Array<Team>(count).fill(team as Team))
  .map((team, index) =>
    person(`${FIRST_NAMES[index % FIRST_NAMES.length]} ${LAST_NAMES[index % LAST_NAMES.length]}`, team),
  );
