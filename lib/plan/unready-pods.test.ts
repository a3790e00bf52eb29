import { expect, test } from "vitest";
import { unreadyText } from "./unready-pods";

const WEB = { kind: "Deployment", namespace: "shop", name: "web" };
const pod = (status, name = "web-1", namespace = "shop") => ({ metadata: { name, namespace }, status });
const app = (more) => ({
  containerStatuses: [
    { name: "proxy", ready: true },
    { name: "app", image: "web:2", ...more },
  ],
});
const waiting = (reason) => ({ state: { waiting: { reason, message: "password=hunter2" } } });
const exited = (exitCode, reason) => ({ lastState: { terminated: { exitCode, reason, message: "password=hunter2" } } });
const CRASHING = app({ ...waiting("CrashLoopBackOff"), ...exited(1, "Error") });
const migrating = (more) => ({
  initContainerStatuses: [{ name: "migrate", ...more }],
  ...app(waiting("PodInitializing")),
});

test.each([
  [CRASHING, "container app: CrashLoopBackOff, last exit code 1"],
  [app(exited(137, "OOMKilled")), "container app: last exit code 137 (OOMKilled)"],
  [app(waiting("ImagePullBackOff")), "container app: ImagePullBackOff for web:2"],
  [app({ state: { running: {} } }), "container app: it runs, and is not Ready"],
  [migrating({ state: { running: {} } }), "container migrate: it has not finished"],
  [migrating(exited(2, "Error")), "container migrate: last exit code 2"],
  [
    { conditions: [{ type: "PodScheduled", status: "False", message: "0/3 nodes are available." }] },
    "cannot be scheduled: 0/3 nodes are available",
  ],
  ...[{ running: {} }, { terminated: { exitCode: 0 } }].map((state) => [
    { containerStatuses: [{ name: "first", state }, ...CRASHING.containerStatuses] },
    "container app: CrashLoopBackOff, last exit code 1",
  ]),
  [{ phase: "Failed", reason: "Evicted" }, "Evicted"],
  [undefined, "Pending"],
])("a pod's reason, without what its container wrote: %j", (status, reason) => {
  expect(unreadyText([WEB], [pod(status)])).toBe(`Pod web-1, ${reason}`);
});

test.each([
  ["is Ready", pod({ conditions: [{ type: "Ready", status: "True" }] })],
  ["has completed", pod({ phase: "Succeeded", ...app({}) })],
  ["is another workload's", pod(CRASHING, "webhook-1")],
  ["is in another namespace", pod(CRASHING, "web-1", "other")],
])("only the object is named beside a pod that %s", (_, other) => {
  expect(unreadyText([WEB], [other])).toBe("Not Ready: Deployment web");
});

test("pods with one reason are told once, and nothing is told when nothing is known", () => {
  const pods = ["web-1", "web-2", "web-3"].map((name) => pod(CRASHING, name));
  expect(unreadyText([WEB], pods)).toBe("Pod web-1 and 2 more, container app: CrashLoopBackOff, last exit code 1");
  expect(unreadyText([], pods)).toBe("");
});
