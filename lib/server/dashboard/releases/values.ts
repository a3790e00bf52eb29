import { comparisonOf } from "@/lib/drift/comparison";
import type { Comparison, Located } from "@/lib/drift/types";
import { compareValues } from "@/lib/drift/values/compare";
import { parseValuesFile, secretsOfFile } from "@/lib/drift/values/file";
import type { ClusterIdentity } from "@/lib/drift/values/injected";
import { inEffect, withChangedDefaults } from "@/lib/drift/values/merge";
import { type Values, YamlError, YamlLimitError } from "@/lib/helm/yaml";
import { valueAt } from "@/lib/kube/pointer";
import { Masker } from "@/lib/masking/masker";
import type { ReleaseSecrets } from "@/lib/masking/release-secrets";
import { HttpError } from "@/lib/server/http-error";

export interface ValuesSide {
  label: string;
  values: Values;
  defaults: Values;
  releaseSecrets: ReleaseSecrets;
  cluster?: ClusterIdentity;
}

/** A file is meant for the chart that it is compared with. */
export function pastedSide(text: string, { defaults }: ValuesSide): ValuesSide {
  try {
    const values = parseValuesFile(text);
    return { label: "File", values, defaults, releaseSecrets: secretsOfFile(values) };
  } catch (error) {
    if (!(error instanceof YamlError)) throw error;
    throw new HttpError(error instanceof YamlLimitError ? 413 : 400, `Cannot read these values: ${error.message}.`);
  }
}

export function valuesComparison(left: ValuesSide, right: ValuesSide, noise?: boolean): Comparison {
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
  const sides = {
    left: masker.values(trees[0]),
    right: masker.values(trees[1]),
    leftLabel: left.label,
    rightLabel: right.label,
  };
  return comparisonOf(sides, compareValues(...trees, options).map(explained), { noise });
}

export function defaultsComparison(side: ValuesSide, noise?: boolean): Comparison {
  const { values, defaults, cluster, label } = side;
  const differences = compareValues({}, values, {
    defaults: { left: defaults, right: defaults },
    clusters: { right: cluster },
  });
  const masker = new Masker([side.releaseSecrets]);
  const sides = { left: masker.values(defaults), right: masker.values(inEffect(values, defaults)) };
  return comparisonOf({ ...sides, leftLabel: "The chart's defaults", rightLabel: label }, differences, { noise });
}
