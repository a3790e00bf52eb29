import { z } from "zod";
import * as drift from "@/lib/drift/types";
import * as plan from "@/lib/plan/types";
import * as auditLog from "@/lib/reporting/audit/types";
import * as access from "../views/access";
import * as audit from "../views/audit";
import * as driftViews from "../views/drift";
import * as fleet from "../views/fleet";
import * as guard from "../views/guard";
import * as policy from "../views/policy";
import * as receipts from "../views/receipts";
import * as upgrades from "../views/upgrades";
import type { Description } from "./route";

const refTo = (id: string) => `#/components/schemas/${id}`;

/** What these modules export as `planSchema` is the component `Plan`. An answer that is none of those is named after its route. */
function componentsOf(routes: Description[]) {
  const named = z.registry<{ id: string }>();
  const modules = [drift, plan, auditLog, access, audit, driftViews, fleet, guard, policy, receipts, upgrades];
  for (const [name, schema] of modules.flatMap((exported) => Object.entries(exported)))
    if (schema instanceof z.ZodType) named.add(schema, { id: inTitleCase(name.replace(/Schema$/, "")) });
  for (const { method, path, answers } of routes)
    if (answers && !named.has(answers))
      named.add(answers, { id: inTitleCase(`${method.toLowerCase()} ${path} answer`) });
  // As input, an object allows further fields, which an answer may gain.
  const { schemas } = z.toJSONSchema(named, { io: "input", uri: refTo });
  return {
    schemas: Object.fromEntries(
      Object.entries(schemas).map(([id, { $schema: _, $id: __, ...schema }]) => [id, schema]),
    ),
    contentOf: (schema: z.ZodType) => json({ $ref: refTo(named.get(schema)?.id ?? "") }),
  };
}

const inTitleCase = (words: string) => words.replace(/(?:^|\W+)(\w)/g, (_, first) => first.toUpperCase());

function schemaOf(schema: z.ZodType) {
  const { $schema: _, ...described } = z.toJSONSchema(schema, { io: "input" });
  return described;
}

const json = (schema: unknown) => ({ "application/json": { schema } });

function parametersOf({ path, query }: Description) {
  const { properties = {}, required = [] } = query ? schemaOf(query) : {};
  return [
    ...(path.includes("{id}") ? [{ name: "id", in: "path", required: true, schema: { type: "string" } }] : []),
    ...Object.entries(properties).map(([name, schema]) => ({
      name,
      in: "query",
      required: required.includes(name),
      schema,
    })),
  ];
}

function operationOf(route: Description, contentOf: (answer: z.ZodType) => object) {
  const { summary, body, status = 200, answers, mediaTypes = [] } = route;
  const others = Object.fromEntries(mediaTypes.map((type) => [type, { schema: { type: "string" } }]));
  return {
    summary,
    parameters: parametersOf(route),
    requestBody: body && { required: true, content: json(schemaOf(body)) },
    responses: {
      [status]: { description: summary, content: { ...(answers && contentOf(answers)), ...others } },
      default: { $ref: "#/components/responses/Failure" },
    },
  };
}

const FAILURES =
  "400 bad input, 401 not signed in, 403 not permitted, 404 gone or never there, 409 changed meanwhile, 413 too large, 429 too many, 502 a cluster failed";

export function openApiOf(routes: Description[], openRoutes: Description[]) {
  const { schemas, contentOf } = componentsOf([...routes, ...openRoutes]);
  const paths: Record<string, Record<string, object>> = {};
  for (const route of [...routes, ...openRoutes]) {
    const operation = { ...operationOf(route, contentOf), ...(openRoutes.includes(route) && { security: [] }) };
    paths[route.path] = { ...paths[route.path], [route.method.toLowerCase()]: operation };
  }
  return {
    openapi: "3.1.0",
    info: { title: "Holdfast", version: "1", description: "An answer may gain fields." },
    servers: [{ url: "/api" }],
    security: [{ token: [] }],
    paths,
    components: {
      schemas,
      responses: { Failure: { description: FAILURES, content: contentOf(fleet.failureSchema) } },
      securitySchemes: { token: { type: "http", scheme: "bearer" } },
    },
  };
}
