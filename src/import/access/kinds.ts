import { personBody } from "../../catalog/records.ts";
import { id } from "../../platform/fields.ts";
import {
  readFlag,
  readId,
  readKeyword,
  readMember,
  readMemberList,
  readSubject,
  readTitle,
} from "../cells.ts";
import { type ImportKind, SYNC_ENDPOINT } from "../kinds.ts";
import { type GroupRow, grantRow, groupRow } from "./rows.ts";

/** Columns that may say that a row no longer holds. */
const ENDED =
  /status|state$|activ|enabled|disabled|suspend|locked|delet|remov|revok|expir|until|enddate|terminat|^left|leaver/;

const anyOf = (...patterns: RegExp[]): RegExp => new RegExp(patterns.map(({ source }) => source).join("|"));

export const PEOPLE: ImportKind = {
  noun: "row",
  columns: [
    { name: "id", field: "id", required: true, read: readId },
    { name: "name", field: "name", required: true, read: readTitle },
    { name: "email", aliases: ["email_address"], field: "email" },
    ...["admin", "guest", "bot", "active"].map((name) => ({
      name,
      aliases: [`is_${name}`],
      field: name,
      read: readFlag,
    })),
  ],
  neverIgnored: {
    pattern: anyOf(
      ENDED,
      /guest|contractor|^(?:is)?external$|^roles?$|^(?:user|account|employee|member)?type$/,
    ),
    advice:
      "may say who is a guest or has left, and ignoring it could let them in. " +
      "Say that with yes or no in the columns guest and active, or remove it.",
  },
  constants: { kind: "user" },
  schema: () => personBody.extend({ id }).strip(),
  claims: ({ id, kind, ...fields }) =>
    Object.entries(fields).map(([column, value]) => ({ about: [id], column, value })),
  changes: "people",
  endpoint: SYNC_ENDPOINT,
};

export const GROUPS: ImportKind = {
  noun: "row",
  columns: [
    { name: "group", aliases: ["group_id", "id"], field: "group", required: true, read: readId },
    { name: "name", aliases: ["group_name"], field: "name", read: readTitle },
    {
      name: "members",
      aliases: ["member", "member_id", "user", "users", "user_id"],
      field: "members",
      read: readMemberList,
      readEntry: readMember,
    },
    { name: "remove", field: "remove", read: readFlag },
  ],
  neverIgnored: {
    pattern: anyOf(ENDED, /^action$|type$|kind$|parent|pending|^people$|^person$/),
    advice:
      "may say who belongs, and ignoring it could give rights to the wrong people. " +
      "List people, or group:ID, under members, with yes under remove for those who leave; or remove the column.",
  },
  constants: {},
  // Almost any stray line would pass for a group's id.
  schema: () =>
    groupRow
      .refine(({ name, members }) => name || members, "has neither a name nor members")
      .refine(
        ({ group, name }) => name || !/^(?:grand |sub)?totals?:?$/i.test(group),
        "looks like a row of totals; if it is a group, give it a name",
      ),
  claims(body) {
    const { group, name, members, remove } = body as GroupRow;
    return [
      ...(name ? [{ about: [group], column: "name", value: name }] : []),
      ...(members ?? []).map((member) => ({
        about: [group, member],
        column: "remove",
        value: remove ?? false,
      })),
    ];
  },
  changes: "groups",
  endpoint: { path: "api/v1/import/groups", list: "rows", flags: {} },
};

export const GRANTS: ImportKind = {
  noun: "grant",
  columns: [
    { name: "space", aliases: ["space_id"], field: "space", required: true, read: readId },
    { name: "subject", field: "subject", required: true, read: readSubject },
    { name: "role", field: "role", required: true, read: readKeyword },
    { name: "space_name", field: "name", read: readTitle },
  ],
  neverIgnored: {
    pattern: anyOf(ENDED, /deny|denied|effect|allow|except|^action$|^page(?:id|s)?$|scope|condition/),
    advice:
      "may limit a grant, and ignoring it could open a space too far. " +
      "Give the role none to those who must lose theirs, and remove the column.",
  },
  constants: {},
  schema: () => grantRow,
  claims: ({ space, subject, role, name }) => [
    { about: [space, subject], column: "role", value: role },
    ...(name ? [{ about: [space], column: "space_name", value: name }] : []),
  ],
  changes: "spaces",
  endpoint: { path: "api/v1/import/grants", list: "rows", flags: {} },
};
