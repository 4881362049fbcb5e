import type { JSX } from "hono/jsx/jsx-runtime";
import {
  type ApiDocument,
  describeApi,
  type Operation,
  type Parameter,
  type Schema,
} from "../../platform/http/openapi.ts";
import { API, anyone, type Route, route } from "../../platform/http/route.ts";
import { Layout } from "../layout.tsx";
import { documentOf, renderedHtml } from "../responses.ts";
import { fieldRows } from "./fields.ts";

type PlacedOperation = Operation & { method: string; path: string };

function groupOperations({ paths, tags }: ApiDocument): [string, PlacedOperation[]][] {
  const operations = Object.entries(paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, operation]) => ({
      ...operation,
      method: method.toUpperCase(),
      path: path.slice(API.length),
    })),
  );
  return tags.map(({ name }) => [name, operations.filter((operation) => operation.tags.includes(name))]);
}

/** The parameters in one place, as the fields of an object. */
function parametersIn(place: string, parameters: Parameter[]): Schema {
  const here = parameters.filter((parameter) => parameter.in === place);
  return {
    properties: Object.fromEntries(here.map(({ name, schema }) => [name, schema])),
    required: here.flatMap(({ name, required }) => (required ? name : [])),
  };
}

function Fields({ caption, schema }: { caption: string; schema: Schema | undefined }): JSX.Element | null {
  const rows = fieldRows(schema ?? {});
  if (rows.length === 0) return null;
  return (
    <table>
      <caption>{caption}</caption>
      <tbody>
        {rows.map(({ name, type, required, notes }) => (
          <tr>
            <th scope="row">
              <code>{required ? name : `${name}?`}</code>
            </th>
            <td>{type}</td>
            <td class="muted">{notes}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

function Call({
  method,
  path,
  summary,
  description,
  parameters,
  requestBody,
  responses,
}: PlacedOperation): JSX.Element {
  const [status, success] = Object.entries(responses)[0] ?? [];
  return (
    <details class="call">
      <summary>
        <span class={`badge ${{ GET: "info", DELETE: "danger" }[method] ?? "success"}`}>{method}</span>
        <code>{path}</code>
        <span class="muted">{summary}</span>
      </summary>
      <p>
        {description} Answers {status}
        {success?.content?.["text/csv"] && ", and can give CSV"}.
      </p>
      <Fields caption="Headers" schema={parametersIn("header", parameters)} />
      <Fields caption="Query" schema={parametersIn("query", parameters)} />
      <Fields caption="Body" schema={requestBody?.content?.["application/json"]?.schema} />
      <Fields caption="Answer" schema={success?.content?.["application/json"]?.schema} />
    </details>
  );
}

function Reference({ document }: { document: ApiDocument }): JSX.Element {
  const groups = groupOperations(document);
  return (
    <Layout title="API reference" assets={["reference.css"]}>
      <div class="columns">
        <div>
          <h1>API reference</h1>
          <p class="muted">
            Calls are under <code>{API}</code>, take JSON and need <code>Authorization: Bearer …</code>.
            Refusals are RFC 9457 problem documents. A <code>?</code> marks an optional field. This page is
            made from <a href="/openapi.json">the OpenAPI document</a>.
          </p>
          {groups.map(([name, operations]) => (
            <section>
              <h2 id={name}>{name}</h2>
              {operations.map((operation) => (
                <Call {...operation} />
              ))}
            </section>
          ))}
        </div>
        <nav class="menu" aria-label="Contents">
          {groups.map(([name]) => (
            <a href={`#${name}`}>{name}</a>
          ))}
        </nav>
      </div>
    </Layout>
  );
}

export function referenceRoute(routes: Route[]): Route {
  let page: Promise<string> | undefined;
  return route({
    method: "GET",
    path: "/reference",
    summary: "The API's description, for people",
    guard: anyone,
    async handle() {
      page ??= documentOf(<Reference document={describeApi(routes)} />);
      return renderedHtml(await page);
    },
  });
}
