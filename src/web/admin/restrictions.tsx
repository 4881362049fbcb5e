import type { JSX } from "hono/jsx/jsx-runtime";
import { z } from "zod";
import { listPages, pageQuery } from "../../admin/page-list.ts";
import { type PageDetail, readPage, restrictPage } from "../../admin/pages.ts";
import { type NamedSubject, readNames } from "../../admin/subjects.ts";
import { restriction, subject } from "../../catalog/records.ts";
import { type Route, route } from "../../platform/http/route.ts";
import { HiddenFields, Notice } from "../components.tsx";
import type { SignedIn } from "../guards.ts";
import { orgPath } from "../paths.ts";
import { html, redirect } from "../responses.ts";
import { ADMIN, type AdminPageServices, FORM, params, ROWS, recordPath, savedQuery } from "./common.ts";
import { AdminFrame } from "./frame.tsx";
import { Table, Toolbar } from "./listing.tsx";
import { HistoryLink } from "./management.tsx";
import { Check, Entity, pageTitle, restrictionText, Saved, Subject } from "./parts.tsx";
import { findField, Picker } from "./picker.tsx";

const PATH = "/admin/pages";

const draftForm = z.strictObject({
  "subject[]": restriction.default([]),
  revision: z.string().max(100),
  find: findField,
  add: subject.optional(),
  step: z.enum(["save", "lift"]).optional(),
});

const summary = (subjects: NamedSubject[] | null) =>
  subjects ? restrictionText(subjects) : <span class="muted">None</span>;

interface EditorProps {
  services: AdminPageServices;
  caller: SignedIn;
  page: PageDetail;
  draft: NamedSubject[];
  find?: string;
  notice: JSX.Element;
}

function RestrictionPage({ services, caller, page, draft, find, notice }: EditorProps): JSX.Element {
  const lead = (
    <>
      Page in <a href={recordPath(caller, "space", page.space.id)}>{page.space.name ?? page.space.id}</a>
      {page.title === null && ". You may not open it, so its title is hidden."}
    </>
  );
  const actions = (
    <>
      <HistoryLink caller={caller} id={page.id} />
      <a class="button" href={orgPath(caller, "/admin/access", { page: page.id })}>
        Check access
      </a>
    </>
  );
  return (
    <AdminFrame caller={caller} current={PATH} title={pageTitle(page)} lead={lead} actions={actions}>
      {notice}
      <h2>Restriction in the wiki</h2>
      <p class="muted">Change it in the wiki. Nothing set here can lift it.</p>
      <ul class="entries">
        {page.restrictedInWiki?.map((of) => (
          <li>
            <Subject of={of} caller={caller} />
          </li>
        ))}
        {!page.restrictedInWiki?.length && <li>{summary(page.restrictedInWiki)}</li>}
      </ul>
      <form method="post" action={recordPath(caller, "page", page.id)}>
        <h2>Restriction in Foyer</h2>
        <p class="muted">
          Hides the page and those below it, in Foyer only, from all who are not ticked. No sync lifts it.
        </p>
        <Picker
          services={services}
          caller={caller}
          kind="grantee"
          name="add"
          q={find}
          label="Add a person or a group"
        />
        <ul class="entries">
          {draft.map((of) => (
            <li>
              <Check name="subject[]" value={of.subject} checked label={<Subject of={of} />} />
            </li>
          ))}
          {draft.length === 0 && <li>{summary(page.restrictedInFoyer)}</li>}
        </ul>
        <HiddenFields values={{ revision: page.revision }} />
        <div class="row">
          <button type="submit" class={draft.length > 0 ? "primary" : undefined} name="step" value="save">
            {draft.length > 0 ? "Save restriction" : "Hide from everyone"}
          </button>
          {page.restrictedInFoyer && (
            <button type="submit" name="step" value="lift">
              Lift restriction
            </button>
          )}
        </div>
      </form>
    </AdminFrame>
  );
}

export function restrictionRoutes(services: AdminPageServices): Route[] {
  const { db, guards } = services;
  return [
    route({
      method: "GET",
      path: `${ADMIN}/pages`,
      summary: "Restricted pages",
      guard: guards.spaceAdmin,
      query: pageQuery,
      async handle({ caller, query }) {
        const place = { caller, path: PATH, query };
        const lead =
          "The restricted pages that you may open, and all that were restricted in Foyer. Search to find any other.";
        return html(
          <AdminFrame caller={caller} current={PATH} title="Page restrictions" lead={lead}>
            <Toolbar place={place} label="Title or exact id" />
            <Table
              place={place}
              list={await listPages(services, caller, { ...query, limit: ROWS })}
              empty={["No restricted pages to show", "Search for a page to restrict it."]}
              columns={{
                Page: (page) => (
                  <Entity
                    name={pageTitle(page)}
                    detail={page.space.name ?? page.space.id}
                    href={recordPath(caller, "page", page.id)}
                  />
                ),
                "In the wiki": (page) => summary(page.restrictedInWiki),
                "In Foyer": (page) => summary(page.restrictedInFoyer),
              }}
            />
          </AdminFrame>,
        );
      },
    }),
    route({
      method: "GET",
      path: `${ADMIN}/pages/:id`,
      summary: "A page's restrictions",
      guard: guards.spaceAdmin,
      params,
      query: savedQuery,
      async handle({ caller, params, query }) {
        const page = await readPage(db, caller, params.id);
        const draft = page.restrictedInFoyer ?? [];
        return html(
          <RestrictionPage
            services={services}
            caller={caller}
            page={page}
            draft={draft}
            notice={<Saved query={query} />}
          />,
        );
      },
    }),
    route({
      ...FORM,
      path: `${ADMIN}/pages/:id`,
      summary: "Edit, save or lift Foyer's restriction on a page",
      guard: guards.spaceAdmin,
      params,
      body: draftForm,
      async handle({ caller, params, body: { "subject[]": ticked, add, find, step, revision } }) {
        const page = await readPage(db, caller, params.id);
        const subjects = [...new Set(add ? [add, ...ticked] : ticked)];
        const isStale = revision !== page.revision;
        if (step && !isStale) {
          await restrictPage(services, caller, page.id, {
            restrictedInFoyer: step === "save" ? subjects : null,
            revision,
          });
          return redirect(recordPath(caller, "page", page.id, { saved: 1 }));
        }
        const notice = isStale ? (
          <Notice tone="danger">
            Someone else changed this restriction while you were editing, to:{" "}
            {summary(page.restrictedInFoyer)}. Saving your version, below, replaces theirs.
          </Notice>
        ) : (
          <Notice>Your changes are not saved yet.</Notice>
        );
        const draft = subjects.map(await readNames(db, caller.org, subjects));
        return html(
          <RestrictionPage
            services={services}
            caller={caller}
            page={page}
            draft={draft}
            find={add ? undefined : find}
            notice={notice}
          />,
          isStale ? 409 : 200,
        );
      },
    }),
  ];
}
