import assert from "node:assert";
import jsonPatch from "fast-json-patch";
import { requestIn } from "@/lib/admission/webhook/review";
import * as world from "@/lib/analysis/pending/world.fixture";
import { OPTIONS_SECRET_TYPE } from "@/lib/fleet/types";
import { MIB, nested } from "../blow-ups";
import { pick } from "../recipe";
import { damaged, edited, jsonOf } from "../spoil";
import { assertFitToShow, SECRET, type Target } from "../target";
import { CLAIM, VOLUME } from "./shop";
import { startWebhook } from "./webhook";

const CLUSTER = world.cluster("prod-1");
const DEPLOYMENT = world.deployment("shop", { options: { helm: { values: { password: SECRET } } } });
const OPTIONS = world.object("Secret", "cluster-prod-1/shop", { type: OPTIONS_SECRET_TYPE, data: { values: SECRET } });
const CRD = {
  ...world.crd("bundles", "fleet.cattle.io", "Bundle"),
  spec: { ...world.crd("bundles", "fleet.cattle.io", "Bundle").spec, versions: [{ name: "v1alpha1", served: true }] },
  status: { storedVersions: ["v1alpha1"], conditions: [{ type: "Established", status: "True" }] },
};
const POD = world.object("Pod", "shop/web", { spec: world.mounting("data") });
const namespace = (name: string) => world.object("Namespace", name);

function requestFor(operation: string, oldObject: object, object: object | null = null) {
  const { kind, apiVersion, metadata } = oldObject;
  const [version, group = ""] = apiVersion.split("/").reverse();
  return {
    uid: "1",
    kind: { group, version, kind },
    resource: { group, version, resource: `${kind.toLowerCase()}s` },
    name: metadata.name,
    namespace: metadata.namespace,
    operation,
    userInfo: { username: "someone" },
    dryRun: false,
    object,
    oldObject: { ...oldObject, metadata: { ...metadata, deletionTimestamp: null } },
  };
}

/**
 * Each is refused as it stands. Its answer may turn on the fields in `decidedBy`, since other values there make a sound
 * request about something harmless. Whatever else is wrong with it, it must not pass.
 */
const deletion = (route: string, object: object, ...decidedBy: string[]) => ({
  route,
  decidedBy,
  request: requestFor("DELETE", object),
});
const STARTS = [
  deletion("/gate", DEPLOYMENT),
  deletion("/gate", CLUSTER),
  deletion("/gate", CRD),
  deletion("/gate", namespace("fleet-default")),
  deletion("/gate", OPTIONS, "/type"),
  deletion("/guard", CLAIM, "/spec/volumeName"),
  deletion("/guard", VOLUME, "/spec/claimRef/name", "/spec/claimRef/namespace"),
  deletion("/guard", CRD, "/spec/names/kind", "/status/conditions/0/type", "/status/conditions/0/status"),
  deletion("/lenient-guard", namespace("shop")),
  {
    route: "/upgrades",
    decidedBy: [],
    request: requestFor("UPDATE", DEPLOYMENT, { ...DEPLOYMENT, spec: { ...DEPLOYMENT.spec, deploymentID: "s-new:2" } }),
  },
];

interface Input {
  start: (typeof STARTS)[number];
  body: Buffer | string;
}

const at = (value: unknown, pointer: string) =>
  pointer
    .split("/")
    .slice(1)
    .reduce((parent, key) => parent?.[key], value);

/** Kubernetes leaves out what is empty, so a field may be absent. It may not be, or lie in, something of another type. */
function isSoundlyChanged(valid: object, sent: object, pointer: string) {
  const parents = [...pointer.matchAll(/\/[^/]+/g)].map(({ index, 0: key }) => pointer.slice(0, index + key.length));
  const hasItsType = (path: string) =>
    at(sent, path) == null || Object.getPrototypeOf(at(sent, path)) === Object.getPrototypeOf(at(valid, path));
  return at(sent, pointer) !== at(valid, pointer) && parents.every(hasItsType);
}

/** Changed on both sides, so that the request agrees with its object again. */
const isAboutAnother = (valid: object, sent: object) =>
  [
    ["/resource/resource", "/oldObject/kind"],
    ["/name", "/oldObject/metadata/name"],
    ["/namespace", "/oldObject/metadata/namespace"],
  ].some((paths) => paths.every((path) => isSoundlyChanged(valid, sent, path)));

function checkUpgrade({ object, oldObject }: object, { patch = "" }: object) {
  const operations = JSON.parse(Buffer.from(patch, "base64").toString() || "[]");
  const { spec } = jsonPatch.applyPatch(object, operations, true).newDocument ?? {};
  assert(object, "A write passes that does not say what is written");
  assert(!spec?.deploymentID || spec.deploymentID === oldObject?.spec?.deploymentID, "A new version passes");
  return "held";
}

let post: Awaited<ReturnType<typeof startWebhook>>;
const withField = (json: string) => ({
  start: STARTS.at(-1),
  body: JSON.stringify({ request: STARTS.at(-1).request }).replaceAll('"password"', `"a":${json},"password"`),
});

export const admission: Target<Input> = {
  make({ start: choice, edits, damage }) {
    const start = pick(STARTS, choice);
    return { start, body: damaged(jsonOf(edited({ request: start.request }, edits)), damage) };
  },
  async check({ start, body }) {
    post ??= await startWebhook([CLUSTER, DEPLOYMENT, world.bundle("other"), CLAIM, VOLUME, POD]);
    const { status, answer, logged } = await post(start.route, body);
    assertFitToShow(answer.error, answer.response?.status, logged);
    if (status === 400) return "turned away";
    if (!answer.response.allowed && !requestIn(body.toString())) return "refused as malformed";
    const { request } = JSON.parse(body.toString());
    assert.equal(answer.response.uid, request.uid);
    if (!answer.response.allowed) return "refused";
    if (start.route === "/upgrades") return checkUpgrade(request, answer.response);
    const isHarmless = start.decidedBy.some((path) =>
      isSoundlyChanged(start.request.oldObject, request.oldObject, path),
    );
    assert(
      isHarmless || isAboutAnother(start.request, request),
      `A malformed request may delete a ${start.request.kind.kind} at ${start.route}`,
    );
    return "allowed, as a sound request for something else";
  },
  blowUps: {
    "deep values": () => withField(nested(200_000)),
    "too large": () => withField(`"${"x".repeat(5 * MIB)}"`),
    "inherited keys": () => withField('{"__proto__":{"polluted":true}}'),
  },
  slowBlowUps: { "millions of values": () => withField(`[${"{},".repeat(MIB)}{}]`) },
};
