import type { AsPerson } from "../../permissions/permissions.ts";
import { Problem } from "../../platform/problem.ts";
import type { Visitor } from "../guards.ts";

/** Someone who is signed out passes the same checks as a person, with the rights of the public. */
export function asReader(visitor: Visitor): AsPerson {
  return visitor.viewer ? visitor : { ...visitor, viewer: visitor.resident.access.stranger };
}

/** For lists. Where nothing is public, someone who is signed out is sent to sign in. */
export function asBrowser(visitor: Visitor): AsPerson {
  const reader = asReader(visitor);
  if (!visitor.viewer && reader.viewer.spacesAs("reader").length === 0)
    throw new Problem(401, "Sign in first.");
  return reader;
}
