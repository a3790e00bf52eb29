import { stringify } from "yaml";
import {
  bundle,
  cluster,
  controller,
  deployment,
  gitRepo,
  object,
  PROD,
  release,
  storage,
} from "@/lib/analysis/pending/world.fixture";
import { UpgradePlanner } from "@/lib/analysis/upgrade/planner";
import { snapshotSource } from "@/lib/cluster/snapshot-source";
import { whatIf } from "../what-if";

/** The GitRepo `infra` with the bundles `infra-shop`, which has a claim, and `infra-web`, both on prod-1. */

export const REPO = { repo: "https://git.example.com/infra", paths: ["shop", "web"], targets: [PROD] };
export const [CLAIM, VOLUME] = storage("shop/data");
export const PAGE = object("ConfigMap", "web/page");

export const fileOf = ({ apiVersion, kind, metadata: { name } }) => ({
  name: `${name}.yaml`,
  content: stringify({ apiVersion, kind, metadata: { name } }),
});

export const stored = (name, spec = {}) => bundle(name, { targetRestrictions: [PROD], ...spec });
export const shop = (spec = {}) =>
  stored("infra-shop", { defaultNamespace: "shop", resources: [fileOf(CLAIM)], ...spec });
export const web = (spec = {}) => stored("infra-web", { defaultNamespace: "web", resources: [fileOf(PAGE)], ...spec });

/** Each of `objects` takes the place of the one with its kind and name. */
export function sourceWith(objects = [], { version = "v0.16.1", downstream, local, capabilities } = {}) {
  const management = [
    controller(version),
    cluster("prod-1"),
    gitRepo("infra", REPO),
    shop(),
    web(),
    deployment("infra-shop", { objects: [CLAIM] }),
    deployment("infra-web", { objects: [PAGE], options: { defaultNamespace: "web" } }),
    ...objects,
  ];
  const inventory = (all) => ({
    objects: [...new Map(all.map((it) => [`${it.kind} ${it.metadata.namespace} ${it.metadata.name}`, it])).values()],
    gaps: [],
    exhaustive: true,
  });
  const running = downstream ?? [
    release("shop/infra-shop", [CLAIM]),
    CLAIM,
    VOLUME,
    release("web/infra-web", [PAGE]),
    PAGE,
  ];
  return snapshotSource({
    management: inventory(management),
    clusters: new Map([
      ["fleet-default/prod-1", { ...inventory(running), capabilities }],
      ...(local ? [["fleet-local/local", inventory(local)]] : []),
    ]),
  });
}

/** As a file has it, without what the API server adds. */
export function textOf({ status: _, metadata: { uid: __, generation: ___, ...metadata }, ...rest }) {
  return stringify({ ...rest, metadata }, { aliasDuplicateObjects: false, sortMapEntries: true });
}

const requestOf = (change) =>
  Array.isArray(change) ? { apply: change.map((it) => (typeof it === "string" ? it : textOf(it))) } : change;

/** `change` is a request, or a list of objects and texts to apply. */
export const tried = (change, source = sourceWith()) => whatIf(source, new UpgradePlanner(source), requestOf(change));

/** The report, with what the planner was asked to plan by bundle in place of its plans. */
export async function asked(change, source = sourceWith()) {
  const desired = {};
  const plan = async (request) => {
    desired[request.deployment.metadata.name] = request.desired;
    return { plans: [] };
  };
  return {
    ...(await whatIf(source, { plan, applied: new UpgradePlanner(source).applied }, requestOf(change))),
    desired,
  };
}

export const summaryOf = ({ plans }) => plans.map(({ action, bundle, risk }) => `${action} ${bundle} ${risk}`);
export const BOTH_GO = ["uninstall infra-shop data-loss", "uninstall infra-web outage"];
