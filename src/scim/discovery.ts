import SCIMMY from "scimmy";
import { z } from "zod";
import { type Route, route } from "../platform/http/route.ts";
import { notFound } from "../platform/problem.ts";
import { CORE, listResponse, MAX_RESULTS, SCIM, scimResponse } from "./protocol.ts";
import type { ScimServices } from "./routes.ts";
import { KEPT, KEPT_PARTS } from "./user-attributes.ts";

interface Described {
  name: string;
  subAttributes?: Described[];
}

const KEPT_OF_GROUPS = ["displayName", "members"];

/** The standard schemas, cut down to what Foyer keeps, so that a provider offers to map nothing else. */
function schemas(): { id: string }[] {
  const parts: Record<string, string[]> = { ...KEPT_PARTS, members: ["value", "type"] };
  const only = (names: string[] | undefined, attributes: Described[] | undefined): Described[] | undefined =>
    attributes
      ?.filter(({ name }) => names?.includes(name))
      .map((attribute) => ({
        ...attribute,
        subAttributes: only(parts[attribute.name], attribute.subAttributes),
      }));
  return [SCIMMY.Schemas.User, SCIMMY.Schemas.Group].map(({ definition }) => {
    const schema = JSON.parse(JSON.stringify(definition.describe()));
    return { ...schema, attributes: only([...KEPT, ...KEPT_OF_GROUPS], schema.attributes) };
  });
}

const RESOURCE_TYPES = ["User", "Group"].map((name) => ({
  schemas: [`${CORE}:ResourceType`],
  id: name,
  name,
  endpoint: `/${name}s`,
  schema: `${CORE}:${name}`,
}));

const CONFIGURATION = {
  schemas: [`${CORE}:ServiceProviderConfig`],
  patch: { supported: true },
  filter: { supported: true, maxResults: MAX_RESULTS },
  bulk: { supported: false, maxOperations: 0, maxPayloadSize: 0 },
  changePassword: { supported: false },
  sort: { supported: false },
  etag: { supported: false },
  authenticationSchemes: [
    {
      type: "oauthbearertoken",
      name: "Bearer key",
      description: "The organisation's API key, or a key with the scope scim.",
    },
  ],
};

export function discoveryRoutes({ guards: { scim: guard }, originOf }: ScimServices): Route[] {
  const collections = { ResourceType: RESOURCE_TYPES, Schema: schemas() };
  const configurationPath = `${SCIM}/ServiceProviderConfig`;
  return [
    route({
      method: "GET",
      path: configurationPath,
      summary: "The parts of SCIM that Foyer supports",
      guard,
      handle: async ({ context }) =>
        scimResponse({
          ...CONFIGURATION,
          meta: { resourceType: "ServiceProviderConfig", location: originOf(context) + configurationPath },
        }),
    }),
    ...Object.entries(collections).flatMap(([resourceType, documents]) => {
      const path = `${SCIM}/${resourceType}s`;
      const locatedAt = (origin: string) =>
        documents.map((entry) => ({
          ...entry,
          meta: { resourceType, location: `${origin}${path}/${entry.id}` },
        }));
      return [
        route({
          method: "GET",
          path,
          summary: `Every ${resourceType}`,
          guard,
          handle: async ({ context }) => listResponse(locatedAt(originOf(context))),
        }),
        route({
          method: "GET",
          path: `${path}/:id`,
          summary: `One ${resourceType}`,
          guard,
          params: z.object({ id: z.string() }),
          async handle({ params, context }) {
            const found = locatedAt(originOf(context)).find(({ id }) => id === params.id);
            if (!found) throw notFound(resourceType);
            return scimResponse(found);
          },
        }),
      ];
    }),
  ];
}
