import { expect, test } from "vitest";
import { object } from "@/lib/analysis/pending/world.fixture";
import { appliedOn } from "@/lib/analysis/upgrade/applied.fixture";
import { UpgradePlanner } from "@/lib/analysis/upgrade/planner";
import { CHART, sourceOf } from "@/lib/analysis/upgrade/staged.fixture";
import { BUNDLE_DEPLOYMENTS } from "@/lib/fleet/types";
import { uninstallsOf } from "@/lib/plan/uninstall";
import { Renderer } from "@/lib/render/renderer";
import { firstKeepRefusal } from "./keep-check";

const renderer = new Renderer();
const cluster = "fleet-default/prod-1";

/** Of a chart with a Secret whose key is `value`, installed on a cluster that cannot be read. */
async function refusalFor(value, { route = "none", before = "", ...scene } = {}) {
  const login = `${before}\n{ apiVersion: v1, kind: Secret, metadata: { name: login }, data: { key: {{ ${value} | quote }} } }\n`;
  const snapshot = sourceOf(
    appliedOn({
      files: { ...CHART, "templates/login.yaml": login },
      objects: [object("ConfigMap", "shop/settings"), object("Secret", "shop/login")],
      status: { release: "shop/app:1" },
      ...scene,
    }),
  );
  const source = { ...snapshot, cluster: (id) => ({ ...snapshot.cluster(id), route }) };
  const fleet = source.fleet();
  const uninstalls = uninstallsOf({ fleet, cluster }, fleet.all(BUNDLE_DEPLOYMENTS)[0], {});
  const reading = await source.cluster(cluster).read();
  const context = { client: source, source, planner: new UpgradePlanner(source, renderer) };
  return (await firstKeepRefusal(context, fleet, uninstalls, () => reading)).keepRefusal;
}

const lookedUp = (name) => `(lookup "v1" "Secret" .Release.Namespace "${name}")`;
const GIVEN_OR_KEPT = `dig "data" "key" (.Values.password | default (randAlphaNum 12) | b64enc) ${lookedUp("login")}`;
const REQUIRED_AT_UPGRADE = `{{ if and .Release.IsUpgrade (not .Values.password) (not ${lookedUp("login")}) }}{{ fail "Give the password" }}{{ end }}`;
const GIVEN = { values: { password: "hunter2-hunter2" }, before: REQUIRED_AT_UPGRADE };

test.each([
  ["has its password in its values, although it could draw one", GIVEN_OR_KEPT, GIVEN],
  ["is on a cluster whose route is down", GIVEN_OR_KEPT, { ...GIVEN, route: "secret" }],
  ["looks up the password that it once drew", GIVEN_OR_KEPT, {}],
  ["depends only on the cluster's APIs", ".Capabilities.APIVersions | toJson | b64enc", {}],
])("with no cluster to read, a release can be kept that %s", async (_, value, scene) => {
  expect(await refusalFor(value, scene)).toBeUndefined();
});

test.each([
  ["draws a new password", "randAlphaNum 12 | b64enc", {}, "it could change Secret shop/login"],
  ["fails the agent's dry run", GIVEN_OR_KEPT, { before: REQUIRED_AT_UPGRADE }, "Give the password"],
  ["copies another's Secret", `dig "data" "key" "" ${lookedUp("other")}`, {}, "it could change Secret shop/login"],
  ["changes after its install", ".Release.IsInstall | toString | b64enc", {}, "it could change Secret shop/login"],
  ["renders other objects than the agent lists", GIVEN_OR_KEPT, { objects: [] }, "uses randAlphaNum"],
])("and one cannot that %s", async (_, value, scene, reason) => {
  expect(await refusalFor(value, scene)).toContain(reason);
});
