import type { z } from "zod";
import { recordBodies } from "../catalog/records.ts";
import { reportedEventSchema } from "../ingest/events.ts";
import type { Clock } from "../platform/clock.ts";
import { id } from "../platform/fields.ts";
import { type CellReader, readId, readKeyword, readList, readTime, readTitle } from "./cells.ts";
import type { Layout } from "./columns.ts";

export interface Column {
  name: string;
  /** The API's name for it. */
  field: string;
  required?: boolean;
  read?: CellReader;
}

/** Everything in which reading a file of pages differs from reading one of events. */
export interface FileKind extends Layout {
  noun: string;
  columns: readonly Column[];
  /** Fields that every entry carries. */
  constants: Record<string, string>;
  schema(clock: Clock): z.ZodType<Record<string, unknown>>;
  /** The field whose range the summary gives. */
  timeField: string;
}

export interface ImportKind extends FileKind {
  endpoint: { path: string; list: string };
}

export const PAGES: ImportKind = {
  noun: "page",
  columns: [
    { name: "id", field: "id", required: true, read: readId },
    { name: "title", field: "title", required: true, read: readTitle },
    { name: "space", field: "space", required: true, read: readId },
    { name: "author", field: "author", required: true, read: readId },
    { name: "url", field: "url", required: true },
    { name: "created_at", field: "createdAt", read: readTime },
    { name: "updated_at", field: "updatedAt", read: readTime },
    { name: "parent", field: "parent", read: readId },
    { name: "status", field: "status", read: readKeyword },
    { name: "topics", field: "topics", read: readList },
    { name: "restricted_to", field: "restrictedTo", read: readList },
  ],
  neverIgnored: {
    pattern: /restri|permission|visib|private|confidential|^(?:acl|access|readers|sharedwith|allowed.*)$/,
    advice:
      "looks like a restriction, and ignoring it could show pages to the wrong people. " +
      "Name it restricted_to and fill it with user:ID or group:ID, or remove it.",
  },
  constants: { kind: "page" },
  schema: (clock) => recordBodies(clock).page.extend({ id }).strip(),
  timeField: "createdAt",
  endpoint: { path: "api/v1/sync", list: "records" },
};

export const EVENTS: ImportKind = {
  noun: "event",
  columns: [
    // Required here, unlike in the API: an event with no time would count again on every import.
    { name: "at", field: "at", required: true, read: readTime },
    { name: "type", field: "type", required: true, read: readKeyword },
    { name: "page", field: "page", required: true, read: readId },
    { name: "user", field: "user", required: true, read: readId },
    { name: "id", field: "id", read: readId },
  ],
  constants: {},
  schema: reportedEventSchema,
  timeField: "at",
  endpoint: { path: "api/v1/events", list: "events" },
};
