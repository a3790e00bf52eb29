import { counted, present } from "@/lib/base/collections";
import { selects } from "@/lib/fleet/selector";
import type { LabelSelector } from "@/lib/fleet/types";
import type { KubeObject } from "@/lib/kube/object";
import type { Container, Workload } from "@/lib/kube/resources";
import { described } from "../object-outcomes";
import { podLabelsOf } from "../references/backends";
import { fieldsAt, type Port, portIn, textIn, valueIn, wholeOf } from "../references/fields";
import { podSpecPath } from "../references/of-pods";
import { declaredPorts, isListenedOn } from "../references/ports";
import { containersOf, podSpecOf } from "../workloads";
import type { CheckContext, UpgradeCheck, UpgradeFinding } from "./check";
import { type Continued, workloadsAmong } from "./successors";

/** Will the new pods be made, be placed and become ready? */

type Rule = (workload: Continued, context: CheckContext) => Pick<UpgradeFinding, "risk" | "field" | "text" | "fix">[];

const NODES = { apiVersion: "v1", kind: "Node" };
const PROBES = ["livenessProbe", "readinessProbe", "startupProbe"];

const containerFields = (workload: KubeObject) => fieldsAt(wholeOf(workload), `${podSpecPath(workload)}.containers[]`);

const probesOf = (workload: KubeObject) =>
  containerFields(workload).flatMap((container) =>
    PROBES.flatMap((probe) =>
      ["httpGet", "tcpSocket", "grpc"]
        .flatMap((way) => fieldsAt(container, `${probe}.${way}`))
        .map((action) => ({
          probe,
          container: container.value as Container,
          port: portIn(action, "port"),
          field: `${action.path}.port`,
        })),
    ),
  );

/** A number may be that of another container, since they share the pod's address. A name has to be the container's own. */
const declares = (workload: KubeObject, container: Container, port: Port | undefined) =>
  (typeof port === "string" ? [container] : containersOf(workload))
    .flatMap(({ ports }) => ports ?? [])
    .some(({ name, containerPort }) => name === port || containerPort === port);

const numbersOf = (workload: KubeObject) => declaredPorts([workload]).map(({ containerPort }) => containerPort);

type Probe = ReturnType<typeof probesOf>[number];

function riskOfProbe(
  { before, after }: Continued,
  { probe, container, port }: Probe,
): UpgradeFinding["risk"] | undefined {
  if (port === undefined || declares(after, container, port)) return undefined;
  const old = probesOf(before).find((it) => it.probe === probe && it.container.name === container.name);
  const worked = old && declares(before, old.container, old.port);
  if (typeof port === "string") return worked || old?.port !== port ? "outage" : undefined;
  if (!worked || isListenedOn(port, [after])) return undefined;
  if (old.port !== port) return "unknown";
  return numbersOf(after).some((number) => !numbersOf(before).includes(number)) ? "outage" : undefined;
}

const probesReachPorts: Rule = (workload) =>
  probesOf(workload.after).flatMap((found) => {
    const { probe, container, port, field } = found;
    const risk = riskOfProbe(workload, found);
    const text = `The ${probe} of ${described(workload.after)} asks port ${port}, which container ${container.name} does not declare, so the new pods ${risk === "outage" ? "fail" : "may fail"} it.`;
    return risk ? [{ risk, field, text, fix: "Point the probe at a port that the container declares." }] : [];
  });

const mountsHaveVolumes: Rule = ({ after }) => {
  const templates = ((after as Workload).spec?.volumeClaimTemplates ?? []).map(({ metadata }) => metadata);
  const volumes = [...(podSpecOf(after).volumes ?? []), ...templates].map(({ name }) => name);
  return containerFields(after)
    .flatMap((container) => fieldsAt(container, "volumeMounts[]"))
    .filter((mount) => !volumes.includes(textIn(mount, "name")))
    .map((mount) => ({
      risk: after.kind === "StatefulSet" ? "outage" : "unknown",
      field: `${mount.path}.name`,
      text: `${described(after)} mounts the volume ${textIn(mount, "name")}, which it does not have, so the API server refuses its pods.`,
      fix: "Add that volume, or take the mount out.",
    }));
};

const selectsOwnPods: Rule = ({ after }) => {
  const selector = after.apiVersion.startsWith("apps/") && (valueIn(wholeOf(after), "spec.selector") as LabelSelector);
  if (!selector || selects(selector, podLabelsOf(after))) return [];
  const text = `The selector of ${described(after)} does not match its own pods, so the API server refuses it.`;
  return [
    { risk: "unknown", field: "spec.selector", text, fix: "Keep the labels that the selector names on the pods." },
  ];
};

const keepsRunning: Rule = ({ before, after }, { liveOf }) => {
  const [old, current, live] = [before, after, liveOf(before)].map(
    (side) => (side as Workload | undefined)?.spec?.replicas,
  );
  if (current !== 0 || old === 0 || live === 0) return [];
  const text = `${described(after)} is scaled to zero, so its pods stop.`;
  return [
    { risk: "outage", field: "spec.replicas", text, fix: "Keep at least one replica, unless it is meant to stop." },
  ];
};

const fitsNodes: Rule = ({ before, after }, context) => {
  const [old = {}, matchLabels = {}] = [before, after].map((side) => podSpecOf(side).nodeSelector ?? undefined);
  const added = Object.entries(matchLabels).filter(([key, value]) => old[key] !== value && value !== "linux");
  if (!added.length) return [];
  const nodes = context.seesCluster() ? context.now.all(NODES) : [];
  if (nodes.some(({ metadata }) => selects({ matchLabels }, metadata.labels))) return [];
  return [
    {
      // An autoscaler may add such a node.
      risk: "unknown",
      field: `${podSpecPath(after)}.nodeSelector`,
      text: `${described(after)} now needs a node with ${added.map((entry) => entry.join("=")).join(", ")}, and none was found.`,
      fix: "Label a node first, or keep the old nodeSelector.",
    },
  ];
};

const RULES = [probesReachPorts, mountsHaveVolumes, selectsOwnPods, keepsRunning, fitsNodes];

export const checkPods: UpgradeCheck = (context) => {
  const workloads = workloadsAmong(context.continued);
  const findings = workloads.flatMap((workload) =>
    RULES.flatMap((rule) => rule(workload, context)).map(
      (found): UpgradeFinding => ({ ...found, code: "pods-fail", object: workload.after }),
    ),
  );
  const checked = `${counted(workloads.length, "workload")}: the upgrade breaks no probe's port, mount or node selector.`;
  return findings.length ? findings : present([workloads.length > 0 && { checked }]);
};
