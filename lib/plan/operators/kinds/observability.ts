import { sum } from "@/lib/base/collections";
import { STORES } from "../../data-stores/table";
import { hasLabels, kinds, labelled, unless, when } from "../conditions";
import { changed, itemRemoved, scaledDownDeletingClaims, scaledToZero, storageChanged, wasSet } from "../edit-rules";
import type { EditRule, OperatorKind } from "../types";
import { ifStored, versionChanged } from "../versions";

const RETENTION = "spec.persistentVolumeClaimRetentionPolicy";

const prometheusKind = (kind: string, label: string, ...more: EditRule[]): OperatorKind => ({
  operator: "The Prometheus operator",
  link: "https://github.com/prometheus-operator/prometheus-operator/blob/main/Documentation/platform/storage.md",
  is: kinds("monitoring.coreos.com", kind),
  makes:
    ({ object }) =>
    (it) =>
      hasLabels(it, { [label]: object.metadata.name }) && it.metadata.name.includes(`${label}-${object.metadata.name}`),
  // Where the claims were read, so was the StatefulSet that carries this policy out.
  deletesClaim: (subject, claim) => !claim && when(`${RETENTION}.whenDeleted`, "Delete")(subject),
  edits: [
    storageChanged,
    ifStored(
      changed(/^spec\.storage\.(volumeClaimTemplate\.metadata\.name|disableMountSubPath)$/, {
        risk: "outage",
        text: "Its pods then start on another claim or folder, without their data.",
        fix: "Keep the old value.",
      }),
    ),
    ifStored(
      changed(
        /^spec\.storage\.(emptyDir|ephemeral)\b/,
        {
          risk: "outage",
          text: "Its pods then use that temporary volume instead of their claims.",
          fix: "Leave only the volumeClaimTemplate.",
        },
        (change) => !wasSet(change),
      ),
    ),
    scaledDownDeletingClaims(`${RETENTION}.whenScaled`),
    scaledToZero(/^spec\.replicas$/),
    ...more,
  ],
});

const HOURS: Record<string, number> = { y: 8760, w: 168, d: 24, h: 1, m: 1 / 60, s: 1 / 3600, ms: 0 };

const hoursOf = (duration: unknown) =>
  sum(
    [...String(duration).matchAll(/(\d+)(ms|[ywdhms])/g)].map(
      ([, count, unit = ""]) => Number(count) * (HOURS[unit] ?? 0),
    ),
  );

const LOSES_SAMPLES = { risk: "unknown", fix: "Approve it if those samples are not needed." } as const;

const prometheusEdits = [
  versionChanged(STORES.prometheus, /^spec\.version$/),
  changed(
    /^spec\.retention$/,
    { ...LOSES_SAMPLES, text: "Prometheus deletes the samples that are older." },
    ({ from, to }) => hoursOf(to ?? "24h") < hoursOf(from ?? "24h"),
  ),
  changed(
    /^spec\.shards$/,
    { ...LOSES_SAMPLES, text: "The samples of the shards that go can no longer be queried." },
    ({ from, to }) => Number(to ?? 1) < Number(from),
  ),
];

export const OBSERVABILITY: OperatorKind[] = [
  {
    operator: "ECK",
    link: "https://www.elastic.co/guide/en/cloud-on-k8s/2.16/k8s-volume-claim-templates.html",
    is: kinds("elasticsearch.k8s.elastic.co", "Elasticsearch"),
    makes: labelled("elasticsearch.k8s.elastic.co/cluster-name"),
    deletesClaim: unless("spec.volumeClaimDeletePolicy", "DeleteOnScaledownOnly"),
    edits: [
      itemRemoved("spec.nodeSets", {
        risk: "unknown",
        text: "ECK moves its shards to the other nodes, if they have room, and then deletes its claims under either volumeClaimDeletePolicy.",
        fix: "Take a snapshot, check that the other node sets can hold its data and roles, and approve.",
      }),
      storageChanged,
      scaledToZero(/^spec\.nodeSets\[[^\]]*\]\.count$/),
      changed(
        /^spec\.nodeSets\[[^\]]*\]\.count$/,
        {
          risk: "unknown",
          text: "ECK moves the shards off the nodes that go, if the others have room, and then deletes their claims.",
          fix: "Check that the remaining nodes can hold the data, and approve.",
        },
        ({ from, to }) => Number(to) < Number(from),
      ),
      versionChanged(STORES.elasticsearch, /^spec\.version$/),
    ],
  },
  prometheusKind("Prometheus", "prometheus", ...prometheusEdits.map(ifStored)),
  prometheusKind("Alertmanager", "alertmanager"),
  prometheusKind("ThanosRuler", "thanos-ruler"),
];
