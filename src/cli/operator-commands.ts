import { Command } from "commander";
import ky from "ky";
import { serviceUrlFrom, unreachable } from "../import/service.ts";
import { MINUTE } from "../platform/clock.ts";
import { readConfig, urlOf } from "../platform/config.ts";
import { id, text } from "../platform/fields.ts";
import { parseOrRefuse } from "../platform/problem.ts";

export const WHERE = "the running service at FOYER_URL, or else at HOST and PORT, with FOYER_ROOT_KEY";

/** A wildcard is an address to listen on, not one to call or to put in a link. */
const LOOPBACK_OF: Record<string, string> = { "0.0.0.0": "127.0.0.1", "::": "::1" };

function serviceUrl(): URL {
  if (process.env.FOYER_URL?.trim()) return serviceUrlFrom(process.env);
  const { HOST, PORT } = readConfig({ HOST: process.env.HOST, PORT: process.env.PORT });
  return new URL(urlOf(LOOPBACK_OF[HOST] ?? HOST, PORT));
}

function refuseStranger(): never {
  throw new Error(`${serviceUrl()} does not answer as Foyer does. Check FOYER_URL.`);
}

/** Through HTTP, because only the service's own process can open embedded stores. It returns only a success. */
export async function send(method: string, path: string, json?: object, key?: string): Promise<Response> {
  const secret = key ?? process.env.FOYER_ROOT_KEY?.trim();
  if (!secret)
    throw new Error("Set FOYER_ROOT_KEY to the root key, which the first start of foyer serve printed.");
  const url = serviceUrl();
  const options = { method, json, headers: { authorization: `Bearer ${secret}` }, throwHttpErrors: false };
  const response = await ky(new URL(`api/v1/${path}`, url), {
    ...options,
    redirect: "manual",
    timeout: 5 * MINUTE,
  }).catch((error) => Promise.reject(unreachable(url, error)));
  if (response.status === 401) throw new Error(`${url} refused FOYER_ROOT_KEY.`);
  if (response.ok) return response;
  throw new Error((await response.json<{ detail?: string }>().catch(refuseStranger)).detail);
}

export async function call<Answer>(...request: Parameters<typeof send>): Promise<Answer> {
  return (await send(...request)).json().catch(refuseStranger) as Promise<Answer>;
}

async function printLink(organisation: string, user: string, reset?: boolean): Promise<void> {
  const path = `orgs/${encodeURIComponent(organisation)}/sign-in-links`;
  const { url, expiresAt } = await call<{ url: string; expiresAt: string }>("POST", path, { user, reset });
  console.log(`Sign-in link for ${user} (works once, until ${expiresAt}):\n${url}`);
}

interface SetupOptions {
  name?: string;
  admin: string;
  adminName?: string;
  adminEmail?: string;
}

export function setupCommand(): Command {
  return new Command("setup")
    .summary("create an organisation and its first admin")
    .description(`Create an organisation and its first admin in ${WHERE}`)
    .argument("<organisation>", "its id, which appears in addresses")
    .requiredOption("--admin <id>", "the admin's id in the wiki")
    .option("--name <name>", "the organisation's name; its id by default")
    .option("--admin-name <name>", "the admin's name; their id by default")
    .option("--admin-email <email>", "the admin's email address")
    .action(async (organisation: string, options: SetupOptions) => {
      // Checked first, so that a mistake leaves no organisation without an admin.
      const admin = parseOrRefuse(id, options.admin, "--admin");
      const name = parseOrRefuse(text(300), options.adminName ?? admin, "--admin-name");
      const email = parseOrRefuse(text(320).optional(), options.adminEmail, "--admin-email");
      const { apiKey } = await call<{ apiKey: string }>("POST", "orgs", {
        id: organisation,
        name: options.name ?? organisation,
      });
      console.log(`API key for the wiki's back end (shown only this once):\n${apiKey}\n`);
      // Not a sync, or the wiki's first full sync would deactivate an admin whom it does not know.
      await call("PUT", `users/${encodeURIComponent(admin)}`, { name, email, admin: true }, apiKey);
      await printLink(organisation, admin);
    });
}

export function signInLinkCommand(): Command {
  return new Command("sign-in-link")
    .summary("make a one-time sign-in link for a person")
    .description(`Make a one-time sign-in link in ${WHERE}`)
    .argument("<organisation>", "the organisation's id")
    .argument("<person>", "the person's id")
    .option("--reset", "also end the person's sessions, and untie them from their company account")
    .action((organisation: string, person: string, { reset }: { reset?: boolean }) =>
      printLink(organisation, person, reset),
    );
}
