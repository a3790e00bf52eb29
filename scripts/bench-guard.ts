import { join } from "node:path";
import pLimit from "p-limit";
import { approvalOf } from "@/lib/admission/guard/approvals";
import { installGuard } from "@/lib/admission/guard/install";
import { startGuard } from "@/lib/admission/guard/start";
import { NO_FLEET, planAttempt } from "@/lib/analysis/pending/attempt-plans";
import { messageOf } from "@/lib/base/errors";
import { readCluster } from "@/lib/cluster/downstream";
import { APPROVALS } from "@/lib/holds/guard-records";
import { ATTEMPTS } from "@/lib/holds/records";
import { resource, resourceName } from "@/lib/kube/object";
import { CRDS } from "@/lib/kube/resources";
import { startSandbox } from "@/sandbox";
import { until } from "@/sandbox/system/wait";
import { ms, percentile } from "./bench/figures";

/** How long the guard takes to decide on a CRD, as the one who asks sees it: the whole DELETE, through the API server. */

const OBJECTS = 10_000;
const WIDGETS = resource("bench.example.com/v1", "Widget", "widgets");
const crd = { name: resourceName(WIDGETS) };

async function measure(title: string, samples: number, expected: string, deleteOptions: object) {
  const times: number[] = [];
  while (times.length < samples) {
    const began = performance.now();
    const answer = await client.delete(CRDS, crd, deleteOptions).then(() => "allowed", messageOf);
    times.push(performance.now() - began);
    if (!answer.includes(expected)) throw new Error(`Expected "${expected}", and got: ${answer}`);
  }
  const first = times[0] ?? Number.NaN;
  const at = (share: number) => ms(percentile(times, share));
  console.log(
    `${title}, ${samples} times: median ${at(0.5)}, 99th percentile ${at(0.99)}, longest ${at(1)}, first ${ms(first)}.`,
  );
}

async function createWidgets() {
  const schema = { openAPIV3Schema: { type: "object", "x-kubernetes-preserve-unknown-fields": true } };
  const versions = [{ name: "v1", served: true, storage: true, schema }];
  const spec = {
    group: "bench.example.com",
    scope: "Namespaced",
    names: { kind: "Widget", plural: "widgets" },
    versions,
  };
  await client.create(CRDS, { apiVersion: CRDS.apiVersion, kind: CRDS.kind, metadata: crd, spec });
  await until("the CRD to be served", () => client.list(WIDGETS).catch(() => undefined));
  const { apiVersion, kind } = WIDGETS;
  const widgets = Array.from({ length: OBJECTS }, (_, at) => ({
    apiVersion,
    kind,
    metadata: { namespace: "default", name: `widget-${at}` },
    spec: { filler: "x".repeat(1_000) },
  }));
  const limit = pLimit(16);
  await Promise.all(widgets.map((widget) => limit(() => client.create(WIDGETS, widget))));
}

const sandbox = await startSandbox({ clusters: [] });
const { client } = sandbox.management;
const serving = { host: "127.0.0.1", port: 0, certDir: join(sandbox.dir, "guard"), dashboardUrl: "" };
const guard = await startGuard({ kubeconfig: sandbox.kubeconfig, ...serving });
try {
  await installGuard(client, guard);
  await createWidgets();
  console.log(`A CRD with ${OBJECTS} objects of 1 kB.`);
  await measure("Refused", 500, "10,000 Widgets still exist", {});

  const reading = await readCluster(client);
  const plans = (await client.list(ATTEMPTS)).map((it) => planAttempt({ fleet: NO_FLEET, cluster: "" }, it, reading));
  await client.create(
    APPROVALS,
    approvalOf({ id: crypto.randomUUID() }, plans, { by: "the benchmark", reason: "To measure it" }, Date.now()),
  );
  await measure("Approved, as a dry run", 20, "allowed", { dryRun: ["All"] });
} finally {
  await guard.stop();
  await sandbox.stop();
}
