import type { Org } from "../support/client.ts";
import { user } from "../support/records.ts";

export const BOSS = user("boss", { admin: true });

export const grant = (subject: string, role = "reader") => ({ subject, role });

export const takeOver = (org: Org, path: string) =>
  org.as("boss").put(`/admin/${path}/manager`, { managedBy: "foyer" });

/** Saves a change to a space or a page on top of its present revision. */
export async function edit(admin: ReturnType<Org["as"]>, path: string, change: object) {
  const { revision } = await admin.get(`/admin/${path}`);
  return admin.patch(`/admin/${path}`, { ...change, revision });
}

/** What the person's own request finds. */
export async function sees(org: Org, person: string, page: string) {
  return (await org.as(person).send("GET", `/pages/${encodeURIComponent(page)}/comments`)).status === 200;
}

/** The log, oldest first. */
export const logOf = async (org: Org, filter = "") => (await org.all(`/admin/audit?${filter}`)).reverse();
