import { readFileSync, writeFileSync } from "node:fs";
import { createGenerator } from "ts-json-schema-generator";

/** Writes the JSON Schema of the API's answers from their types. With --check, it fails if that would change it. */

const FILE = "lib/server/api/answers.schema.json";
const config = {
  path: "lib/server/api/answers.ts",
  tsconfig: "tsconfig.json",
  topRef: false,
  encodeRefs: false,
  additionalProperties: true,
  skipTypeCheck: true,
};
const { properties, definitions } = createGenerator(config).createSchema("Answers");
// OpenAPI allows no angle brackets in a name.
const text = `${JSON.stringify({ properties, definitions }, null, 1).replace(/(?<=["/])(List|Counts)<(\w+)>/g, "$2$1")}\n`;
if (!process.argv.includes("--check")) writeFileSync(FILE, text);
else if (readFileSync(FILE, "utf8") !== text) throw new Error(`${FILE} is out of date. Run: npm run describe-api`);
