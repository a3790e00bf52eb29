import { comparisonOf } from "@/lib/drift/comparison";
import type { Comparison } from "@/lib/drift/types";
import { compareValues } from "@/lib/drift/values/compare";
import { compareData } from "@/lib/drift/values/data";
import { parseValuesFile, secretsOfFile } from "@/lib/drift/values/file";
import { inEffect } from "@/lib/drift/values/merge";
import { maskedValueSides, type ValuesSide } from "@/lib/drift/values/sides";
import { YamlError, YamlLimitError } from "@/lib/helm/yaml";
import { valueAt } from "@/lib/kube/pointer";
import { Masker } from "@/lib/masking/masker";
import { HttpError } from "@/lib/server/http-error";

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
  const { differences, ...sides } = maskedValueSides(left, right);
  return comparisonOf({ ...sides, leftLabel: left.label, rightLabel: right.label }, differences, { noise });
}

export function defaultsComparison(side: ValuesSide, noise?: boolean): Comparison {
  const { values, defaults, cluster, label } = side;
  const differences = compareValues({}, values, {
    defaults: { left: defaults, right: defaults },
    clusters: { right: cluster },
  }).flatMap((difference) => {
    // Here the default is on show, so a list that replaces it is compared with it.
    const { path, verdict } = difference;
    const [left, right] = [defaults, values].map((side) => valueAt(side, path));
    const isList = verdict === "drift" && Array.isArray(left) && Array.isArray(right);
    return isList ? compareData({ path, left, right }) : difference;
  });
  const masker = new Masker([side.releaseSecrets]);
  const sides = { left: masker.values(defaults), right: masker.values(inEffect(values, defaults)), areValues: true };
  return comparisonOf({ ...sides, leftLabel: "The chart's defaults", rightLabel: label }, differences, { noise });
}
