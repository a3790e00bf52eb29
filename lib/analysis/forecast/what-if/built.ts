import { isDeepStrictEqual } from "node:util";
import { CRITERIA, setFields } from "@/lib/fleet/options";
import { BUNDLES, type Bundle, type BundleTarget, type GitRepo, type HelmOp, LABEL } from "@/lib/fleet/types";

/** The Bundles that Fleet builds from a GitRepo or a HelmOp. */

const DEFAULT_TARGETS: BundleTarget[] = [{ name: "default", clusterGroup: "default" }];
/** The git job passes these to `fleet apply`, and where one is set it wins over fleet.yaml. */
const PASSED_ON = [
  "serviceAccount",
  "keepResources",
  "deleteNamespace",
  "correctDrift",
  "paused",
  "forceSyncGeneration",
];

const EMPTIED_BY_GO = ["matchLabels", "matchExpressions", "values"];

/** Go leaves the empty fields of a selector out of the Bundle. The selector itself stays, since `{}` matches all. */
const criteriaOf = (targets: BundleTarget[]) =>
  JSON.parse(JSON.stringify(targets.map((target) => setFields(target, CRITERIA))), (key, value) =>
    EMPTIED_BY_GO.includes(key) && typeof value === "object" && !Object.keys(value ?? {}).length ? undefined : value,
  );
const targetsOf = ({ spec }: GitRepo | HelmOp) => (spec?.targets?.length ? spec.targets : DEFAULT_TARGETS);

const selectSame = (one: BundleTarget[], other: BundleTarget[]) =>
  isDeepStrictEqual(criteriaOf(one), criteriaOf(other));

export const changesTargets = (before: GitRepo, after: GitRepo) => !selectSame(targetsOf(before), targetsOf(after));

/** `fleet apply` gives every customization a name, and a Bundle with none its default target. */
export const hasPrintedTargets = ({ spec }: Bundle) =>
  Boolean(spec?.targetRestrictions?.length || (spec?.targets?.length && spec.targets.every(({ name }) => name)));

/** The entries that a stored Bundle has from its fleet.yaml, or nothing when `overrideTargets` shuts out the GitRepo's. */
export function customizationsOf({ spec }: Bundle, repo: GitRepo): BundleTarget[] | undefined {
  const restrictions = spec?.targetRestrictions ?? [];
  return selectSame(restrictions, targetsOf(repo)) ? spec?.targets?.slice(0, -restrictions.length) : undefined;
}

/** The same for what `fleet apply` prints, which has the GitRepo's targets only if it was given a targets file. */
export function printedCustomizations(bundle: Bundle, repo: GitRepo): BundleTarget[] | undefined {
  const { targets = [], targetRestrictions } = bundle.spec ?? {};
  if (targetRestrictions?.length) return customizationsOf(bundle, repo);
  if (targets.length && !hasPrintedTargets(bundle)) return undefined;
  const bare = targets.map(({ namespace: _, ...target }) => target);
  return isDeepStrictEqual(bare, DEFAULT_TARGETS) ? [] : targets;
}

/** Without what this GitRepo had put into it. Whether its fleet.yaml says the same cannot be seen. */
export function withoutRepo(bundle: Bundle, repo: GitRepo): Bundle {
  const fromRepo = setFields(repo.spec ?? {}, PASSED_ON);
  const spec = Object.entries(bundle.spec ?? {}).filter(([key]) => !(key in fromRepo));
  const labels = Object.entries(bundle.metadata.labels ?? {}).filter(
    ([key, value]) => repo.metadata.labels?.[key] !== value,
  );
  return {
    ...bundle,
    metadata: { ...bundle.metadata, labels: Object.fromEntries(labels) },
    spec: Object.fromEntries(spec),
  };
}

/** As this GitRepo's job would write it. With no `customizations`, the bundle keeps its own targets. */
export function builtByRepo(bundle: Bundle, repo: GitRepo, customizations: BundleTarget[] | undefined): Bundle {
  const { name, namespace, labels } = repo.metadata;
  const own = targetsOf(repo).map((target) => setFields(target, ["name", ...CRITERIA]));
  const forced = setFields({ namespace: repo.spec?.targetNamespace }, ["namespace"]);
  const { correctDrift, ...passed } = setFields(repo.spec ?? {}, PASSED_ON);
  const targets = customizations ? [...customizations, ...own] : (bundle.spec?.targets ?? []);
  return {
    ...bundle,
    metadata: { ...bundle.metadata, namespace, labels: { ...labels, ...bundle.metadata.labels, [LABEL.repo]: name } },
    spec: {
      ...bundle.spec,
      ...(passed as Bundle["spec"]),
      ...(correctDrift?.enabled && { correctDrift }),
      ...forced,
      targets: targets.map((target) => ({ ...target, ...forced })),
      ...(customizations && { targetRestrictions: own }),
    },
  };
}

/** `calculateBundle` in Fleet's HelmOp reconciler. `live` is the HelmOp as it is, with its Bundle. */
export function builtByHelmOp(helmOp: HelmOp, live: { helmOp?: HelmOp; bundle?: Bundle }): Bundle {
  const { name, namespace } = helmOp.metadata;
  const { labels, helmSecretName, insecureSkipTLSVerify, pollingInterval: _, ...spec } = helmOp.spec ?? {};
  const chartOf = (helm = {}) => setFields(helm, ["repo", "chart", "version"]);
  // The Bundle has the version that a range came to, and keeps it while the range stays.
  const isSameChart = isDeepStrictEqual(chartOf(spec.helm), chartOf(live.helmOp?.spec?.helm));
  const resolved = isSameChart ? setFields(live.bundle?.spec?.helm ?? {}, ["version"]) : {};
  return {
    apiVersion: BUNDLES.apiVersion,
    kind: BUNDLES.kind,
    metadata: { ...live.bundle?.metadata, name, namespace, labels: { ...labels, [LABEL.helmOp]: name } },
    spec: {
      ...spec,
      helm: { ...spec.helm, ...resolved },
      targets: targetsOf(helmOp).map((target) =>
        target.helm ? { ...target, helm: { ...chartOf(spec.helm), ...target.helm, ...chartOf(target.helm) } } : target,
      ),
      helmOpOptions: {
        ...live.bundle?.spec?.helmOpOptions,
        helmOpSecretName: helmSecretName,
        helmOpInsecureSkipTLSVerify: insecureSkipTLSVerify,
      },
    },
  };
}
