import { z } from "zod";
import answers from "./answers.schema.json";
import type { Description } from "./route";

const { properties: ANSWERS, definitions } = JSON.parse(
  JSON.stringify(answers).replaceAll('"#/definitions/', '"#/components/schemas/'),
);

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

function operationOf(route: Description) {
  const { summary, body, status = 200, answers: name, mediaTypes = [] } = route;
  const others = Object.fromEntries(mediaTypes.map((type) => [type, { schema: { type: "string" } }]));
  return {
    summary,
    parameters: parametersOf(route),
    requestBody: body && { required: true, content: json(schemaOf(body)) },
    responses: {
      [status]: { description: summary, content: { ...(name && json(ANSWERS[name])), ...others } },
      default: { $ref: "#/components/responses/Failure" },
    },
  };
}

const FAILURES =
  "400 bad input, 401 not signed in, 403 not permitted, 404 gone or never there, 409 changed meanwhile, 413 too large, 429 too many, 502 a cluster failed";

export function openApiOf(routes: Description[], openRoutes: Description[]) {
  const paths: Record<string, Record<string, object>> = {};
  for (const route of [...routes, ...openRoutes]) {
    const operation = { ...operationOf(route), ...(openRoutes.includes(route) && { security: [] }) };
    paths[route.path] = { ...paths[route.path], [route.method.toLowerCase()]: operation };
  }
  return {
    openapi: "3.1.0",
    info: { title: "Holdfast", version: "1", description: "An answer may gain fields." },
    servers: [{ url: "/api" }],
    security: [{ token: [] }],
    paths,
    components: {
      schemas: definitions,
      responses: { Failure: { description: FAILURES, content: json(ANSWERS.Failure) } },
      securitySchemes: { token: { type: "http", scheme: "bearer" } },
    },
  };
}
