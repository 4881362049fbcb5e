import { z } from "zod";
import { acting } from "../../audit/actor.ts";
import {
  createKey,
  KEY_SCOPES,
  type Key,
  type KeyScope,
  listKeys,
  newKeySchema,
  revokeKey,
} from "../../identity/keys.ts";
import { unlessBlank } from "../../platform/fields.ts";
import { type Route, route } from "../../platform/http/route.ts";
import { Field, Notice, RelativeTime } from "../components.tsx";
import type { SignedIn } from "../guards.ts";
import { orgPath } from "../paths.ts";
import { html, redirect } from "../responses.ts";
import { ADMIN, type AdminPageServices, FORM, params, savedQuery } from "./common.ts";
import { AdminFrame } from "./frame.tsx";
import { Table } from "./listing.tsx";
import { Check, Dialog, Entity, Saved } from "./parts.tsx";

const PATH = "/admin/keys";

const SCOPE_WORDS: Record<KeyScope, [label: string, hint: string]> = {
  sync: ["Sync", "Writes people, groups, spaces and pages, and so decides who sees what."],
  events: ["Events", "Reports views, likes and comments."],
  scim: ["SCIM", "Lets an identity provider manage people and groups."],
  analytics: ["Analytics", "Reads reports."],
};

const scopeBadge = (scope: string) =>
  scope === "full" ? (
    <span class="badge warning">Acts as any person</span>
  ) : (
    <span class="badge">{SCOPE_WORDS[scope as KeyScope][0]}</span>
  );

export function keyRoutes({ db, credentials, clock, guards }: AdminPageServices): Route[] {
  async function show(caller: SignedIn, shown: { saved?: string; secret?: string }): Promise<Response> {
    const now = clock();
    const create = (
      <Dialog label="New key" title="New key" submit="Create" tone="primary" action={orgPath(caller, PATH)}>
        <Field label="Name" hint="Say what will use it. The audit log shows this name.">
          <input name="name" required maxlength={100} autocomplete="off" />
        </Field>
        {KEY_SCOPES.map((scope) => (
          <Check name="scopes" value={scope} label={SCOPE_WORDS[scope][0]} hint={SCOPE_WORDS[scope][1]} />
        ))}
        <Field label="Expires after (days)" hint="Left blank, it lasts until it is revoked.">
          <input type="number" name="expiresInDays" min={1} max={3650} />
        </Field>
      </Dialog>
    );
    const revocation = ({ id, name, scopes }: Key) => (
      <Dialog
        label="Revoke"
        title={`Revoke ${name}?`}
        tone="danger"
        action={orgPath(caller, `${PATH}/${id}/revoke`)}
      >
        <p>
          Its next request is refused, and this cannot be undone.
          {scopes.includes("full") &&
            " The tokens that it made end too, and only the operator can make another key like it."}
        </p>
      </Dialog>
    );
    const lead =
      "For the programs that talk to Foyer. Only the operator makes a key that can act as a person.";
    return html(
      <AdminFrame caller={caller} current={PATH} title="API keys" lead={lead} actions={create}>
        <Saved query={shown} />
        {shown.secret && (
          <Notice tone="success">
            <strong>Copy the key now: it will not be shown again.</strong>
            <code class="secret">{shown.secret}</code>
          </Notice>
        )}
        <Table
          place={{ caller, path: PATH, query: {} }}
          list={{ items: await listKeys(db, caller.org), next: null }}
          empty={["No keys", "Create one for each program, with only the scopes that it needs."]}
          columns={{
            Key: ({ id, name }) => (
              <Entity name={name} detail={id} href={orgPath(caller, "/admin/audit", { actor: id })} />
            ),
            Scopes: ({ scopes }) => <span class="row">{scopes.map(scopeBadge)}</span>,
            Created: ({ createdAt }) => <RelativeTime time={new Date(createdAt)} now={now} />,
            Expires: ({ expiresAt }) =>
              expiresAt ? (
                <RelativeTime time={new Date(expiresAt)} now={now} />
              ) : (
                <span class="muted">Never</span>
              ),
            "": revocation,
          }}
        />
      </AdminFrame>,
    );
  }

  return [
    route({
      method: "GET",
      path: `${ADMIN}/keys`,
      summary: "The organisation's keys",
      guard: guards.admin,
      query: savedQuery,
      handle: ({ caller, query }) => show(caller, query),
    }),
    route({
      ...FORM,
      path: `${ADMIN}/keys`,
      summary: "Make a key and show its secret",
      guard: guards.admin,
      body: newKeySchema.extend({
        scopes: z.preprocess((ticked) => [ticked ?? []].flat(), newKeySchema.shape.scopes),
        expiresInDays: unlessBlank(z.preprocess(Number, newKeySchema.shape.expiresInDays)),
      }),
      async handle({ caller, body }) {
        const { secret } = await db
          .transaction()
          .execute((transaction) => createKey(credentials, transaction, acting(caller), body));
        return show(caller, { secret });
      },
    }),
    route({
      ...FORM,
      path: `${ADMIN}/keys/:id/revoke`,
      summary: "Revoke a key",
      guard: guards.admin,
      params,
      async handle({ caller, params }) {
        await revokeKey(db, acting(caller), params.id);
        return redirect(orgPath(caller, PATH, { saved: 1 }));
      },
    }),
  ];
}
