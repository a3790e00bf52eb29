import type { Values } from "@/lib/helm/yaml";
import { valueAt } from "@/lib/kube/pointer";
import { Masker } from "@/lib/masking/masker";
import type { ReleaseSecrets } from "@/lib/masking/release-secrets";
import type { Located } from "../types";
import { compareValues } from "./compare";
import type { ClusterIdentity } from "./injected";
import { withChangedDefaults } from "./merge";

export interface ValuesSide {
  label: string;
  values: Values;
  defaults: Values;
  releaseSecrets: ReleaseSecrets;
  cluster?: ClusterIdentity;
}

/** Two sets of values as they may be shown, and where they differ. */
export function maskedValueSides(left: ValuesSide, right: ValuesSide) {
  const trees = withChangedDefaults([left.values, right.values], [left.defaults, right.defaults]);
  const options = {
    defaults: { left: left.defaults, right: right.defaults },
    clusters: { left: left.cluster, right: right.cluster },
  };
  const explained = (difference: Located) => {
    const isGiven = [left, right].some(({ values }) => valueAt(values, difference.path) !== undefined);
    return isGiven ? difference : { ...difference, reason: "Neither side sets it, and their charts' defaults differ." };
  };
  const masker = new Masker([left.releaseSecrets, right.releaseSecrets]);
  return {
    left: masker.values(trees[0]),
    right: masker.values(trees[1]),
    areValues: true,
    differences: compareValues(...trees, options).map(explained),
  };
}
