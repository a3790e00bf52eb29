import assert from "node:assert";
import { gzipSync } from "node:zlib";
import { stringify } from "yaml";
import * as world from "@/lib/analysis/pending/world.fixture";
import { hooksOf } from "@/lib/helm/hooks";
import { parseManifest } from "@/lib/helm/manifest";
import { decodeRecord, encodeRecord, summarize } from "@/lib/helm/release";
import { secretValuesOf } from "@/lib/masking/secret-values";
import { BAITS, gzipBomb, gzipped, MIB, mapped, nested, SLOW_YAML_BLOW_UPS, YAML_BLOW_UPS } from "../blow-ups";
import { pick, type Recipe } from "../recipe";
import { damaged, edited, jsonOf, withDeepValues } from "../spoil";
import { assertFitToShow, SECRET, type Target } from "../target";
import { CLAIM, HOOKS, OBJECTS } from "./shop";

const DEPLOYMENT = world.deployment("shop", { objects: [CLAIM] });
const VALID_SECRET = world.release("shop/shop", OBJECTS, {
  config: { database: { password: SECRET } },
  hooks: HOOKS.map((object) => world.hook(object)),
});
const RECORD = decodeRecord(VALID_SECRET);

interface Input {
  /** The Secret's `data.release`. */
  stored: string;
  /** Set when the claim's own document is as it was, in a record that is otherwise sound. */
  listsClaim?: boolean;
}

const base64 = (data: Buffer | string) => Buffer.from(data).toString("base64");
const packed = (gzip: Buffer) => ({ stored: base64(base64(gzip)) });
const ofJson = (json: Buffer | string) => packed(gzipSync(json, { level: 1 }));
const yamlOf = (object: unknown) => withDeepValues(stringify(object));
const withClaim = (fields: object) => ({ ...ofJson(JSON.stringify({ ...RECORD, ...fields })), listsClaim: true });
const besideClaim = (document: string) => withClaim({ manifest: `---\n${yamlOf(CLAIM)}---\n${document}` });
const spoiled = (objects: object[], { start, edits, damage }: Recipe) =>
  objects.map((object) =>
    object === pick(objects, start) ? damaged(yamlOf(edited(object, edits)), damage).toString() : yamlOf(object),
  );

const LAYERS: ((recipe: Recipe) => Input)[] = [
  ({ edits, damage }) => ofJson(damaged(jsonOf(edited(RECORD, edits)), damage)),
  ({ edits, damage }) => packed(damaged(gzipSync(jsonOf(edited(RECORD, edits))), damage)),
  ({ edits, damage }) => ({ stored: damaged(ofJson(jsonOf(edited(RECORD, edits))).stored, damage).toString() }),
  (recipe) => besideClaim(spoiled(OBJECTS.slice(1), recipe).join("\n---\n")),
  (recipe) => withClaim({ hooks: spoiled(HOOKS, recipe).map((manifest, at) => ({ ...RECORD.hooks[at], manifest })) }),
];

/** The plans for a deployment whose Bundle is gone. As in a snapshot made by hand, only the record tells of most objects. */
const plansWith = (secret: object) =>
  world.plansIn({
    management: [world.cluster("prod-1"), DEPLOYMENT],
    clusters: { "prod-1": [secret, CLAIM] },
    held: [DEPLOYMENT],
    exhaustive: false,
  });

const inConfig = [`${JSON.stringify(RECORD).slice(0, -1)},"config":{"a":[`, "{}]}}"];
const asSecret = (yaml: string) => besideClaim(`apiVersion: v1\nkind: Secret\nmetadata: {name: a}\n${yaml}`);

export const release: Target<Input> = {
  make: (recipe) => pick(LAYERS, recipe.layer)(recipe),
  check({ stored, listsClaim }) {
    const secret = { ...VALID_SECRET, data: { release: stored } };
    const plans = plansWith(secret);
    assertFitToShow(plans.map(({ unknowns, notes, hooks }) => [unknowns, notes, hooks.map(({ effect }) => effect)]));
    const losesClaim = plans.some((plan) => world.outcomesOf(plan)["PersistentVolumeClaim data"] === "destroyed");
    const isDoubted = plans.some(({ unknowns, risk }) => unknowns.length > 0 && risk !== "routine");
    if (listsClaim) assert(losesClaim, "One bad document hides the deletion of another");
    if ("problem" in summarize(secret)) {
      assert(isDoubted && losesClaim, "A corrupt record gives a clean plan");
      return "corrupt";
    }
    const record = decodeRecord(secret);
    const again = decodeRecord({ ...secret, data: { release: encodeRecord(record) } });
    assert(JSON.stringify(again) === JSON.stringify(record), "It changes when it is stored again");
    hooksOf(record);
    secretValuesOf(record, true);
    if (!listsClaim || !parseManifest(record.manifest).unreadable) return "planned";
    assert(isDoubted, "An unreadable document is not mentioned");
    return "partly unreadable";
  },
  blowUps: {
    "gzip bomb": () => packed(gzipBomb()),
    "deep values": () => ofJson(inConfig.join(`${nested(200_000)},`)),
    ...mapped(YAML_BLOW_UPS, asSecret),
  },
  slowBlowUps: {
    "millions of values": () => packed(gzipped("{},", 60, inConfig)),
    "values as deep as the limit allows": () => ofJson(inConfig.join(`${nested(497)},`)),
    ...mapped(SLOW_YAML_BLOW_UPS, asSecret),
    ...Object.fromEntries(
      BAITS.map((bait) => [`a run of ${JSON.stringify(bait)}`, () => asSecret(`a: "x${bait.repeat(MIB)}!"`)]),
    ),
  },
};
