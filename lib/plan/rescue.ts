import { contextFlags, type KubeContext, quoted } from "@/lib/base/shell";
import { MARK } from "@/lib/fleet/agent";
import { isWithin, VERSIONS } from "@/lib/fleet/version";
import type { ReleaseRecord, ReleaseSummary } from "@/lib/helm/release";
import type { Uninstall } from "./uninstall";

/** No cluster has this account, so an agent that is told to act as it fails before it writes anything. */
const MISSING_ACCOUNT = "holdfast-rescue";

/** One edit to each of a release's records that stops its uninstall. */
export interface Rescue {
  mark: string;
  value: string;
  effect: string;
}

const accountOf = ({ annotations }: ReleaseSummary) => annotations[MARK.serviceAccount] || undefined;

/** The agent acts as the first account that it finds in any revision. */
export const isStalledByRescue = (release: ReleaseSummary) =>
  accountOf(release) === MISSING_ACCOUNT &&
  (release.earlier ?? []).every((other) => (accountOf(other) ?? MISSING_ACCOUNT) === MISSING_ACCOUNT);

export const RESCUE_EFFECT = `The record names the missing service account ${MISSING_ACCOUNT}, so the agent fails before it deletes anything. Until that mark is removed, the agent may not deploy this release or collect other orphans.`;

export function rescueOf({ agent, ignoresKeep }: Uninstall): Rescue {
  if (ignoresKeep || isWithin(agent.version, VERSIONS.withoutKeepResources)) {
    return {
      mark: MARK.serviceAccount,
      value: MISSING_ACCOUNT,
      effect: `keepResources would not help here, so the rescue stalls the uninstall. ${RESCUE_EFFECT}`,
    };
  }
  return {
    mark: MARK.keepResources,
    value: "true",
    effect:
      "Marks the Helm release record with keepResources, so the agent forgets the release and deletes nothing. The mark lasts until the release's next revision.",
  };
}

export function rescued(record: ReleaseRecord, { mark, value }: Rescue): ReleaseRecord {
  const { metadata } = record.chart;
  const annotations = { ...metadata.annotations, [mark]: value };
  return { ...record, chart: { ...record.chart, metadata: { ...metadata, annotations } } };
}

/** The same edit for an admin's own shell. A failed step writes nothing. */
export function rescueCommand({ cluster, release }: Uninstall, { mark, value }: Rescue, context?: KubeContext): string {
  const edit = `.chart.metadata.annotations[${JSON.stringify(mark)}] = ${JSON.stringify(value)}`;
  return [
    "( set -o pipefail",
    `  there() { kubectl ${contextFlags(cluster, context)} --namespace=${quoted(release.namespace)} "$@"; }`,
    `  names=$(there get secrets --selector=${quoted(`owner=helm,name=${release.name}`)} --output=name | grep .) || exit`,
    "  for name in $names; do",
    `    secret=$(there get "$name" --output=json) &&`,
    `    record=$(printf %s "$secret" | jq -r .data.release | base64 -d | base64 -d | gunzip |`,
    `      jq -ec ${quoted(edit)} | gzip | base64 | tr -d '\\n') &&`,
    `    printf '%s "%s"' "$secret" "$record" | jq -s '.[0] * {data: {release: (.[1] | @base64)}}' |`,
    `      there replace --filename=- || exit`,
    "  done )",
  ].join("\n");
}
