export const range = (length: number, prefix: string) =>
  Array.from({ length }, (_, index) => `${prefix}${index}`);

export const user = (id: string, more = {}) => ({ kind: "user", id, name: `Name of ${id}`, ...more });

export const group = (id: string, members: string[]) => ({ kind: "group", id, name: `Group ${id}`, members });

export const space = (id: string, readers = ["everyone"], role = "reader") => ({
  kind: "space",
  id,
  name: `Space ${id}`,
  grants: readers.map((subject) => ({ subject, role })),
});

export const page = (id: string, more = {}) => ({
  kind: "page",
  id,
  title: `Title of ${id}`,
  url: `https://wiki.example.com/${encodeURIComponent(id)}`,
  space: "open",
  author: "author",
  ...more,
});

export const event = (type: string, page: string, user: string, at?: number) => ({
  type,
  page,
  user,
  ...(at !== undefined && { at: new Date(at).toISOString() }),
});

/** People who only make pages trend. */
export const CROWD = range(60, "crowd-");

/** Views by that many different people of the crowd. */
export const views = (page: string, readers: number, at?: number) =>
  CROWD.slice(0, readers).map((reader) => event("view", page, reader, at));

/** Ann, Bob, Cy, an author, the crowd, and the space `open` that everyone reads. */
export const CAST = [...["ann", "bob", "cy", "author", ...CROWD].map((id) => user(id)), space("open")];
