import pLimit from "p-limit";
import { groupBy, present, someOf, unique } from "@/lib/base/collections";
import { GATE_WATCHES } from "@/lib/cluster/gate-records";
import { snapshotSource } from "@/lib/cluster/snapshot-source";
import type { Source } from "@/lib/cluster/source";
import { bundleIdOf, type Fleet } from "@/lib/fleet/fleet";
import { BUNDLE_DEPLOYMENTS, BUNDLES, CONTENTS } from "@/lib/fleet/types";
import { idOf, isA, type KubeObject } from "@/lib/kube/object";
import { objectKey } from "@/lib/kube/object-keys";
import type { Snapshot } from "@/lib/kube/snapshot-files";
import { ValuesKeys } from "@/lib/masking/values-from";
import { Renderer } from "@/lib/render/renderer";
import { withDigests } from "./digests";
import { ownSnapshotKey } from "./key";
import { type MaskedBundle, maskedBundle, maskedUnrendered } from "./mask-bundle";
import { readApplied } from "./read-applied";
import { type BundleWithDeployments, readBundle, targetOptions } from "./read-bundle";
import { SnapshotMasker } from "./snapshot-masker";
import { takeCluster } from "./take-cluster";
import { type TrialResult, TrialRunner, trialsOf } from "./trials";

const PARALLEL = 4;
const GAPS = ["A snapshot holds only Fleet's own objects of the management cluster"];
const UNFAITHFUL = "the masked copy gives another plan";
const NO_KEY =
  "No key could be stored for the Bundles' digests, so a review of the snapshot may take a bundle that has not changed for an upgrade. Set HOLDFAST_SNAPSHOT_KEY.";

type Tried = MaskedBundle & { trials: TrialResult[] };

function inParallel<T, Result>(items: T[], work: (item: T) => Promise<Result>) {
  const limit = pLimit(PARALLEL);
  return Promise.all(items.map((item) => limit(work, item)));
}

const familiesOf = (fleet: Fleet): BundleWithDeployments[] =>
  unique([...fleet.all(BUNDLES).map(idOf), ...fleet.all(BUNDLE_DEPLOYMENTS).map(bundleIdOf)]).map((id) => ({
    id,
    bundle: fleet.find(BUNDLES, id),
    deployments: fleet.deploymentsOf(id),
  }));

const valuesKeysOf = (fleet: Fleet) =>
  new ValuesKeys([
    ...fleet.all(BUNDLES).flatMap((bundle) => targetOptions(bundle)),
    ...fleet.all(BUNDLE_DEPLOYMENTS).flatMap(({ spec }) => [spec?.options, spec?.stagedOptions]),
  ]);

/** Two bundles can share a Content. It is left out if either leaves it out. */
function managementOf(bundles: MaskedBundle[], rest: KubeObject[]): Snapshot["management"] {
  const contents = bundles.flatMap((each) => each.contents).sort((a, b) => Number(!a.content) - Number(!b.content));
  const copies = [
    ...groupBy(
      bundles.flatMap((each) => each.copies),
      idOf,
    ).values(),
  ].map((parts) => ({
    ...parts[0],
    data: Object.assign({}, ...parts.map(({ data }) => data)),
  }));
  const all = [
    ...rest,
    ...bundles.flatMap(({ bundle, others }) => present([bundle, ...others])),
    ...copies,
    ...contents,
  ];
  return {
    objects: [...new Map(all.map((object) => [objectKey(object), object])).values()],
    gaps: GAPS,
    exhaustive: false,
  };
}

/** Leaves out the files from which the masked copy gives another plan than the source, so that its plan is unknown. */
async function verified(tried: Tried, runner: TrialRunner): Promise<MaskedBundle> {
  const { bundle, contents, problems } = tried;
  const failed = [];
  for (const trial of tried.trials) if ((await runner.run(trial)).essence !== trial.essence) failed.push(trial);
  if (!failed.length) return tried;
  // A what-if takes the Bundle's own files, where it has them.
  const keepsContents = bundle?.spec.resources && failed.every(({ target }) => target !== undefined);
  return {
    ...tried,
    bundle: bundle && { ...bundle, spec: { ...bundle.spec, resources: undefined } },
    contents: keepsContents ? contents : contents.map((content) => ({ ...content, content: undefined })),
    problems: [...problems, UNFAITHFUL],
  };
}

function problemLines(bundles: MaskedBundle[]) {
  const all = bundles.flatMap(({ id, problems }) => unique(problems).map((problem) => ({ id, problem })));
  return [...groupBy(all, ({ problem }) => problem)].map(
    ([problem, group]) => `Upgrades of ${someOf(group.map(({ id }) => id))} may be unknown in the snapshot: ${problem}`,
  );
}

/** All that Holdfast reads, with secret values masked. `clusters` and `bundles` say what was left out. */
export async function takeSnapshot(source: Source) {
  await source.connected();
  const interrupted = new Map<string, string>();
  const renderer = new Renderer({}, (bundle, failure) => interrupted.set(bundle, failure));
  const masker = new SnapshotMasker(valuesKeysOf(source.fleet()));
  const taken = await inParallel(source.fleet().clusterIds(), (id) => takeCluster(source, masker, id));
  const clusters = new Map(taken.flatMap(({ id, inventory }) => (inventory ? [[id, inventory]] : [])));

  // After the clusters, so that a release which was installed meanwhile has its deployment.
  const fleet = source.fleet();
  const objects = [...fleet.objects, ...GATE_WATCHES.flatMap(({ type }) => source.all(type))];
  const original = new TrialRunner(source, fleet, renderer);
  const tried = await inParallel(familiesOf(fleet), async (family): Promise<Tried> => {
    const parts = await readBundle(source, family, await readApplied(source, renderer, fleet, family.deployments));
    const trials = [];
    for (const trial of trialsOf(source, fleet, family.deployments)) trials.push(await original.run(trial));
    const [failure] = present(family.deployments.map(({ metadata }) => interrupted.get(metadata.name)));
    if (failure) return { ...maskedUnrendered(parts, failure, masker), trials: [] };
    const rendered = unique(trials.flatMap(({ secrets }) => secrets));
    return { ...maskedBundle(parts, rendered, masker), trials };
  });
  const knowingAll = masker.maskerFor(unique(tried.flatMap(({ known }) => known)));
  const rest = objects
    .filter((object) => ![BUNDLES, BUNDLE_DEPLOYMENTS, CONTENTS].some((type) => isA(object, type)))
    .map((object) => masker.managementObject(object, knowingAll));

  const copy = snapshotSource({ management: managementOf(tried, rest), clusters });
  const masked = new TrialRunner(copy, copy.fleet(), renderer);
  const key = ownSnapshotKey();
  const bundles = await inParallel(tried, async (each) => {
    const saved = await verified(each, masked);
    return key && saved.bundle ? { ...saved, bundle: await withDigests(saved.bundle, source, fleet, key) } : saved;
  });
  return {
    snapshot: { management: managementOf(bundles, rest), clusters },
    clusters: taken.map(({ problem }) => problem),
    bundles: [...problemLines(bundles), ...(key ? [] : [NO_KEY])],
  };
}
