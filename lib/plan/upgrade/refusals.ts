import { present, someOf } from "@/lib/collections";
import type { Capabilities } from "@/lib/kube/capabilities";
import { groupOf, isA, type KubeObject } from "@/lib/kube/object";
import { CRDS, type Crd } from "@/lib/kube/resources";
import type { ClusterIndex } from "../cluster-index";
import { described, type Ledger, refOf } from "../ledger";
import type { UpgradeWarning } from "../types";
import { immutableChanges } from "./immutable";
import { objectOf, type Pair } from "./pairs";
import { liveOrStored } from "./removals";

/** What the API server or Helm would refuse. An upgrade then stops part of the way, which is never routine. */

export interface Surroundings {
  now: ClusterIndex;
  capabilities?: Capabilities;
  /** The CRDs that Helm creates before it looks at the manifest. */
  installedCrds: Crd[];
}

type Finding = Pick<UpgradeWarning, "code" | "text"> | undefined;

const versionNames = (crd: Crd | undefined) => (crd?.spec?.versions ?? []).map(({ name }) => name);

function immutableField(pair: Pair, { now }: Surroundings): Finding {
  const fields = immutableChanges(pair);
  if (!fields.length || !liveOrStored(now, objectOf(pair))) return undefined;
  return {
    code: "immutable-field",
    text: `${someOf(fields)} of ${described(objectOf(pair))} cannot be changed, so the upgrade fails part of the way. It goes through only once that object is deleted.`,
  };
}

function storedVersion({ before, after }: Pair, { now }: Surroundings, ledger: Ledger): Finding {
  if (!after || !isA(after, CRDS)) return undefined;
  const isDropped = (version: string) => !versionNames(after).includes(version);
  if (before && !versionNames(before as Crd).some(isDropped)) return undefined;
  ledger.search(CRDS);
  const stored = now.find(CRDS, after.metadata)?.status?.storedVersions?.filter(isDropped) ?? [];
  if (!stored.length) return undefined;
  return {
    code: "stored-version",
    text: `CRD ${after.metadata.name} drops ${someOf(stored)}, in which objects are still stored, so the API server refuses it. Migrate them and update its status.storedVersions first.`,
  };
}

function unservedApi(pair: Pair, { capabilities, installedCrds }: Surroundings): Finding {
  const isUnserved = ({ apiVersion, kind }: KubeObject) =>
    capabilities &&
    !capabilities.apiVersions.includes(`${apiVersion}/${kind}`) &&
    !installedCrds.some(({ spec }) => spec?.group === groupOf(apiVersion) && spec.names?.kind === kind);
  const unserved = present([!pair.doubt && pair.after, pair.before]).find(isUnserved);
  if (!unserved) return undefined;
  const where = unserved === pair.after ? "the new version" : "the installed release";
  return {
    code: "unserved-api",
    text: `The cluster does not serve ${unserved.apiVersion} ${unserved.kind}, which ${where} uses for ${unserved.metadata.name}, so Helm refuses the upgrade.`,
  };
}

export function markRefusals(ledger: Ledger, pairs: Pair[], surroundings: Surroundings): UpgradeWarning[] {
  return pairs.flatMap((pair) =>
    present([immutableField, storedVersion, unservedApi].map((rule) => rule(pair, surroundings, ledger))).map(
      (finding) => {
        ledger.mark(objectOf(pair), "unknown", finding.text);
        return { ...finding, object: refOf(objectOf(pair)) };
      },
    ),
  );
}
