import type { Context } from "hono";
import { z } from "zod";
import type { ProblemPresenter } from "../platform/http/app.ts";
import { Problem } from "../platform/problem.ts";

export const SCIM = "/scim/v2";
export const MAX_RESULTS = 1000;

const MESSAGES = "urn:ietf:params:scim:api:messages:2.0";
export const CORE = "urn:ietf:params:scim:schemas:core:2.0";

/** A refusal with one of the keywords of RFC 7644, section 3.12. */
export class ScimProblem extends Problem {
  readonly scimType: string;

  constructor(scimType: string, detail: string) {
    super(scimType === "uniqueness" ? 409 : 400, detail);
    this.scimType = scimType;
  }
}

export function managedInFoyer(kind: string): Problem {
  return new Problem(
    409,
    `This ${kind} is managed in Foyer, so it was not changed. An admin can hand it back.`,
  );
}

export function scimResponse(document: object, status = 200, headers: Record<string, string> = {}): Response {
  return new Response(JSON.stringify(document), {
    status,
    headers: { "content-type": "application/scim+json", "cache-control": "no-store", ...headers },
  });
}

export function listResponse(Resources: object[], totalResults = Resources.length, startIndex = 1): Response {
  const schemas = [`${MESSAGES}:ListResponse`];
  return scimResponse({ schemas, totalResults, startIndex, itemsPerPage: Resources.length, Resources });
}

export const presentScimProblem: ProblemPresenter = (problem: Problem, context: Context) => {
  if (!context.req.path.startsWith(SCIM)) return undefined;
  const { status, message: detail, errors } = problem;
  const general = errors ? "invalidValue" : status === 400 ? "invalidSyntax" : undefined;
  const scimType = problem instanceof ScimProblem ? problem.scimType : general;
  return scimResponse(
    { schemas: [`${MESSAGES}:Error`], status: String(status), scimType, detail },
    status,
    status === 401 ? { "www-authenticate": "Bearer" } : {},
  );
};

const CORE_PREFIX = new RegExp(`^${CORE}:(?:User|Group):`, "i");

/** An attribute may be written with its schema in front. */
export function withoutSchema(path: string): string {
  return path.replace(CORE_PREFIX, "");
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** The listed spelling of a name: SCIM's ignore case. */
export function spelling(names: string[], name: string): string | undefined {
  return names.find((known) => known.toLowerCase() === name.toLowerCase());
}

/** An object whose attributes may come in any case. Null ones count as absent, and unknown ones are dropped. */
export function caseless<Shape extends z.ZodRawShape>(shape: Shape) {
  const names = Object.keys(shape);
  const respell = (value: Record<string, unknown>) =>
    Object.fromEntries(
      Object.entries(value).flatMap(([name, field]) => {
        const known = spelling(names, name);
        return known && field !== null ? [[known, field]] : [];
      }),
    );
  return z.preprocess((value) => (isRecord(value) ? respell(value) : value), z.object(shape));
}
