import { posix } from "node:path";
import picomatch from "picomatch";
import { parse } from "yaml";
import { unique } from "@/lib/base/collections";
import { LABEL } from "@/lib/fleet/types";
import type { KubeClient } from "@/lib/kube/client";
import { ignoring } from "@/lib/kube/errors";
import { isTerminating } from "@/lib/kube/object";
import { SECRETS } from "@/lib/kube/resources";
import type { PlacedRepo } from "../fleet/layout";
import { objectOf, remove } from "../kubernetes/objects";
import { helmName } from "./names";
import { optionsIn } from "./targeting";
import { BUNDLE_TYPE, type Bundle, type BundleTarget, sha256 } from "./types";
import { valuesText, withoutValues, writeValues } from "./values";

const VALUES_SECRET_TYPE = "fleet.cattle.io/bundle-values/v1alpha1";
export const BASE_VALUES_KEY = "values.yaml";

type FleetYaml = Pick<Bundle["spec"], "paused" | "dependsOn"> & {
  name?: string;
  labels?: Record<string, string>;
  targetCustomizations?: BundleTarget[];
};

export const bundlesOfRepo = (client: KubeClient, namespace: string | undefined, repo: string) =>
  client.list(BUNDLE_TYPE, { namespace, labelSelector: `${LABEL.repo}=${repo}` });

const foldersAt = ({ files }: PlacedRepo, path: string) =>
  path.includes("*") ? unique(Object.keys(files).map(posix.dirname)).filter((it) => picomatch.isMatch(it, path)) : path;

/** What `fleet apply -o -` prints. */
export const bundlesIn = (repo: PlacedRepo) =>
  repo.paths.flatMap((path) => foldersAt(repo, path)).flatMap((folder) => readBundle(repo, folder) ?? []);

/** `fleet apply`: prunes the repo's other Bundles, and only then writes or complains. */
export async function applyRepo(client: KubeClient, repo: PlacedRepo) {
  const bundles = bundlesIn(repo);
  for (const { metadata } of await bundlesOfRepo(client, repo.workspace, repo.name))
    if (!bundles.some((bundle) => bundle.metadata.name === metadata.name)) await remove(client, BUNDLE_TYPE, metadata);
  if (!bundles.length) throw new Error(`no resource found at the following paths to deploy: [${repo.paths.join(" ")}]`);
  await Promise.all(bundles.map((bundle) => save(client, bundle)));
}

function readBundle({ name, workspace, commit, files, targets, spec = {} }: PlacedRepo, path: string) {
  const inside = Object.entries(files)
    .map(([file, content]) => ({ name: posix.relative(path, file), content }))
    .filter((file) => !file.name.startsWith("../"))
    .sort((a, b) => a.name.localeCompare(b.name));
  if (!inside.length) return undefined;

  const config: FleetYaml = parse(files[posix.join(path, "fleet.yaml")] ?? "") ?? {};
  const fromRepo = optionsIn({ ...spec, namespace: spec.targetNamespace });
  const restrictions = targets.length ? targets : [{ name: "default", clusterGroup: "default" }];
  const labels = { ...config.labels, [LABEL.repo]: name, [LABEL.commit]: commit };
  return objectOf(
    BUNDLE_TYPE,
    { namespace: workspace, name: config.name ?? helmName(posix.join(name, path)), labels },
    {
      spec: {
        ...optionsIn(config),
        ...fromRepo,
        paused: config.paused,
        dependsOn: config.dependsOn,
        resources: inside.filter((file) => file.name !== "fleet.yaml"),
        targets: [...(config.targetCustomizations ?? []), ...restrictions],
        targetRestrictions: restrictions.map(({ doNotDeploy: _, ...restriction }) => restriction),
      },
    },
  );
}

async function save(client: KubeClient, bundle: Bundle) {
  const { targets = [] } = bundle.spec;
  const texts = [[BASE_VALUES_KEY, valuesText(bundle.spec)], ...targets.map((it) => [it.name, valuesText(it)])];
  const values = Object.fromEntries(texts.filter(([, text]) => text));
  const valuesHash = Object.keys(values).length ? bundleValuesHash(values) : undefined;
  const spec = { ...withoutValues(bundle.spec), targets: targets.map(withoutValues), valuesHash };

  const live = await client.find(BUNDLE_TYPE, bundle.metadata);
  if (live && isTerminating(live)) throw new Error(`the bundle "${bundle.metadata.name}" is being deleted`);
  const metadata = { ...live?.metadata, ...bundle.metadata };
  const write = live
    ? client.update(BUNDLE_TYPE, { ...live, metadata, spec })
    : client.create(BUNDLE_TYPE, { ...bundle, spec });
  const saved = await write.catch(ignoring(409));
  if (!saved) return save(client, bundle);
  if (valuesHash) await writeValues(client, saved, VALUES_SECRET_TYPE, values);
  else if (live?.spec.valuesHash) await remove(client, SECRETS, metadata);
}

/** Go writes a map in the order of its keys, and bytes in base64. */
export function bundleValuesHash(values: Record<string, string>) {
  const entries = Object.entries(values).map(([key, text]) => [key, Buffer.from(text).toString("base64")]);
  return sha256(JSON.stringify(Object.fromEntries(entries.sort())));
}
