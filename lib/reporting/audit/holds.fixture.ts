import { Fleet } from "@/lib/fleet/fleet";
import { recordsOf } from "@/lib/holds/lookups";
import { Backlog } from "./backlog";
import { batchesOf, entryOf } from "./entries";

export const FLEET = new Fleet([]);
export const START = Date.parse("2026-03-01T12:00:00Z");
export const at = (seconds) => new Date(START + seconds * 1000).toISOString();
export const event = (seconds, kind, text = kind) => ({ at: at(seconds), kind, text });

export const causeFor = (cluster, key = "label") => ({
  code: "label-changed",
  key,
  text: `Cluster ${cluster} lost its label`,
  summary: "Each of these clusters lost its label",
  remedy: "",
});

export function holdOn(cluster, { name = `bundledeployment-${cluster}`, risk = "data-loss", ...status } = {}) {
  const cause = status.cause ?? causeFor(cluster);
  return {
    metadata: { name },
    spec: { target: { kind: "BundleDeployment", namespace: "cluster-ns", name: "shop", uid: name } },
    status: {
      phase: "Held",
      episode: 1,
      heldAt: at(0),
      approvers: risk === "routine" ? undefined : 1,
      cause,
      plans: { risk, fingerprint: "f1", clusters: [cluster], titles: ["shop"], unread: [] },
      events: [event(0, "held", cause.text)],
      ...status,
    },
  };
}

export const decisionOn = (sequence, seconds, ...items) => ({
  metadata: { name: `decision-${sequence}` },
  spec: {
    ...{ sequence, verdict: "approve", by: "ana", at: at(seconds), reason: "Planned" },
    items: items.map((item) => ({ episode: 1, titles: ["shop"], clusters: ["a/1"], fingerprint: "f1", ...item })),
  },
});

/** The entries that are ready at a time, after the gate has seen each of these states in turn. */
export function entriesAt(seconds, ...states) {
  const backlog = new Backlog(() => true);
  for (const { holds = [], decisions = [], attempts = [] } of states)
    backlog.observe(FLEET, recordsOf(holds, decisions), attempts);
  return batchesOf(backlog.ready(START + seconds * 1000)).map((batch, index) => entryOf(batch, index + 1, at(seconds)));
}
