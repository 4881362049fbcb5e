import type { Context } from "hono";
import type { JSX } from "hono/jsx/jsx-runtime";
import { z } from "zod";
import { acting } from "../../audit/actor.ts";
import { orgIdOf } from "../../permissions/permissions.ts";
import type { Clock } from "../../platform/clock.ts";
import { id } from "../../platform/fields.ts";
import { type Route, route } from "../../platform/http/route.ts";
import type { Log } from "../../platform/log.ts";
import { Problem, parseOrRefuse } from "../../platform/problem.ts";
import { makeLink } from "../../sign-in/links.ts";
import type { Oidc } from "../../sign-in/oidc.ts";
import {
  presentProvider,
  providerInput,
  putProvider,
  readProvider,
  removeProvider,
} from "../../sign-in/provider.ts";
import { AdminFrame } from "../admin/frame.tsx";
import { Field, Notice, RelativeTime } from "../components.tsx";
import { readForm } from "../forms.ts";
import { createPageGuards, type PageGuardServices, type SignedIn } from "../guards.ts";
import { ORG, orgPath } from "../paths.ts";
import { html, redirect } from "../responses.ts";
import { linkUrl } from "./api.ts";
import { callbackUrl } from "./sessions.ts";

const PATH = "/admin/sign-in";

const typed = z.string().trim().default("");
const providerForm = z.strictObject({ issuer: typed, clientId: typed, clientSecret: typed, claim: typed });

interface FormProps {
  caller: SignedIn;
  values: { issuer: string; clientId: string; claim: string | null } | undefined;
  isSet: boolean;
  redirectUri: string;
}

function ProviderForm({ caller, values, isSet, redirectUri }: FormProps): JSX.Element {
  return (
    <form class="stack" method="post" action={orgPath(caller, PATH)}>
      <Field
        label="Redirect address"
        hint="Register Foyer at your provider as a web application with this address."
      >
        <input readonly value={redirectUri} />
      </Field>
      <Field label="Issuer" hint="Such as https://login.example.com">
        <input name="issuer" type="url" required value={values?.issuer} />
      </Field>
      <Field label="Client id">
        <input name="clientId" required autocomplete="off" value={values?.clientId} />
      </Field>
      <Field label="Client secret" hint={isSet && "Leave it empty to keep the present one."}>
        <input name="clientSecret" type="password" autocomplete="new-password" required={!isSet} />
      </Field>
      <Field
        label="Claim that holds the person's id"
        hint="Leave it empty to match people by verified email. Choose a claim that people cannot edit themselves."
      >
        <input name="claim" value={values?.claim ?? ""} />
      </Field>
      <div class="row">
        <button type="submit" class="primary">
          Check and save
        </button>
        {isSet && (
          <button type="submit" class="danger" formaction={orgPath(caller, `${PATH}/remove`)} formnovalidate>
            Remove the provider
          </button>
        )}
      </div>
    </form>
  );
}

function LinkForm({ caller }: { caller: SignedIn }): JSX.Element {
  return (
    <>
      <h2>One-time links</h2>
      <p class="muted">You can make each person's first link. Only the operator can make a later one.</p>
      <form class="stack" method="post" action={orgPath(caller, `${PATH}/links`)}>
        <Field label="The person's id">
          <input name="user" required autocapitalize="none" />
        </Field>
        <button type="submit">Make a link</button>
      </form>
    </>
  );
}

export function signInAdminRoutes(
  services: PageGuardServices & { clock: Clock; log: Log },
  oidc: Oidc,
): Route[] {
  const { db, config, clock } = services;
  const guard = createPageGuards(services).admin;

  async function show(
    caller: SignedIn,
    context: Context,
    { notice, values, status }: { notice?: JSX.Element; values?: FormProps["values"]; status?: number } = {},
  ): Promise<Response> {
    const stored = await readProvider(db, caller.org);
    const provider = stored && presentProvider(stored);
    return html(
      <AdminFrame
        caller={caller}
        current={PATH}
        title="Sign-in"
        lead="Every change and every link is in the audit log."
      >
        {notice}
        <h2>Company accounts (OpenID Connect)</h2>
        {provider && (
          <Notice tone={provider.confirmed ? "success" : "info"}>
            People sign in through {new URL(provider.issuer).host}.{" "}
            {!provider.confirmed &&
              "Anyone who has signed in another way before must connect their account while still signed in, until the operator confirms these settings. "}
            <a href={orgPath(caller, "/sign-in/start", { next: orgPath(caller, PATH) })}>Try it</a>
          </Notice>
        )}
        <ProviderForm
          caller={caller}
          values={values ?? provider}
          isSet={provider !== undefined}
          redirectUri={callbackUrl(config, context, caller)}
        />
        {!provider && <LinkForm caller={caller} />}
      </AdminFrame>,
      status,
    );
  }

  /** Keeps what was typed on the page. */
  const refuse = (caller: SignedIn, context: Context, values?: FormProps["values"]) => (error: unknown) => {
    if (!(error instanceof Problem)) throw error;
    if (error.cause) services.log.warn({ err: error.cause }, error.message);
    return show(caller, context, {
      notice: <Notice tone="danger">{error.message}</Notice>,
      values,
      status: error.status,
    });
  };

  async function save(caller: SignedIn, form: z.infer<typeof providerForm>): Promise<Response> {
    const input = { ...form, clientSecret: form.clientSecret || undefined, claim: form.claim || null };
    await putProvider(db, oidc, acting(caller), parseOrRefuse(providerInput, input, "form"));
    return redirect(orgPath(caller, PATH));
  }

  async function showNewLink(caller: SignedIn, context: Context, user: string): Promise<Response> {
    const { secret, expiresAt } = await makeLink(services, acting(caller), { user });
    const hint = (
      <>
        It is shown only now, works once and expires <RelativeTime time={expiresAt} now={clock()} />.
      </>
    );
    const notice = (
      <Notice tone="success">
        <Field label={`Send this link to ${user}`} hint={hint}>
          <input readonly value={linkUrl(config, context, orgIdOf(caller), secret)} />
        </Field>
      </Notice>
    );
    return show(caller, context, { notice });
  }

  return [
    route({
      method: "GET",
      path: ORG + PATH,
      summary: "How people sign in",
      guard,
      handle: ({ caller, context }) => show(caller, context),
    }),
    route({
      method: "POST",
      path: ORG + PATH,
      summary: "Set the identity provider",
      guard,
      readBody: readForm,
      body: providerForm,
      handle: ({ caller, body, context }) => save(caller, body).catch(refuse(caller, context, body)),
    }),
    route({
      method: "POST",
      path: `${ORG}${PATH}/remove`,
      summary: "Remove the identity provider",
      guard,
      async handle({ caller }) {
        await removeProvider(db, acting(caller));
        return redirect(orgPath(caller, PATH));
      },
    }),
    route({
      method: "POST",
      path: `${ORG}${PATH}/links`,
      summary: "Make a person's first sign-in link",
      guard,
      readBody: readForm,
      body: z.strictObject({ user: id }),
      handle: ({ caller, body, context }) =>
        showNewLink(caller, context, body.user).catch(refuse(caller, context)),
    }),
  ];
}
