import { pageOf } from "../../platform/fields.ts";
import { type Route, route } from "../../platform/http/route.ts";
import {
  changePerson,
  createPerson,
  listPeople,
  newPerson,
  peopleQuery,
  personDetail,
  personPatch,
  personSummary,
  readPerson,
} from "../people.ts";
import { findSubjects, namedSubject, subjectQuery } from "../subjects.ts";
import { ADMIN, params, type RouteServices } from "./shared.ts";

export function peopleRoutes(services: RouteServices): Route[] {
  const { db, guards } = services;
  return [
    route({
      method: "GET",
      path: `${ADMIN}/users`,
      summary: "People, guests and bots, by name",
      guard: guards.admin,
      query: peopleQuery,
      returns: pageOf(personSummary),
      handle: ({ caller, query }) => listPeople(db, caller.org, query),
    }),
    route({
      method: "POST",
      path: `${ADMIN}/users`,
      summary: "Add a person whom Foyer manages",
      guard: guards.admin,
      body: newPerson,
      status: 201,
      returns: personDetail,
      handle: async ({ caller, body }) =>
        readPerson(db, caller.org, await createPerson(services, caller, body)),
    }),
    route({
      method: "GET",
      path: `${ADMIN}/users/:id`,
      summary: "A person",
      guard: guards.admin,
      params,
      returns: personDetail,
      handle: ({ caller, params }) => readPerson(db, caller.org, params.id),
    }),
    route({
      method: "PATCH",
      path: `${ADMIN}/users/:id`,
      summary: "Change a person whom Foyer manages",
      guard: guards.admin,
      params,
      body: personPatch,
      returns: personDetail,
      async handle({ caller, params, body }) {
        await changePerson(services, caller, params.id, body);
        return readPerson(db, caller.org, params.id);
      },
    }),
    route({
      method: "GET",
      path: `${ADMIN}/subjects`,
      summary: "Find people and groups to grant to",
      guard: guards.spaceAdmin,
      query: subjectQuery,
      returns: pageOf(namedSubject),
      handle: ({ caller, query }) => findSubjects(db, caller.org, query),
    }),
  ];
}
