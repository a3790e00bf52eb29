import { Agent, request } from "node:https";
import { json } from "node:stream/consumers";
import { Registry } from "prom-client";
import { DeletionAdmission } from "@/lib/admission/gate/admission";
import { UpgradeAdmission } from "@/lib/admission/gate/upgrades/admission";
import { GuardAdmission } from "@/lib/admission/guard/admission";
import { selfSigned } from "@/lib/admission/webhook/certificate";
import { keyed } from "@/lib/admission/webhook/paths";
import { serveWebhook } from "@/lib/admission/webhook/server";
import { DAY_MS } from "@/lib/base/time";
import { snapshotSource } from "@/lib/cluster/snapshot-source";
import { GATE_NAME } from "@/lib/holds/webhook-names";
import { KubeError } from "@/lib/kube/errors";

const HOST = "127.0.0.1";

/** Reads from a list and forgets what is written, so that no input depends on an earlier one. */
function clientOf(objects: object[]) {
  const list = async ({ kind }, { namespace } = {}) =>
    objects.filter((it) => it.kind === kind && (!namespace || it.metadata.namespace === namespace));
  return {
    list,
    find: async (type, address) => (await list(type, address)).find(({ metadata }) => metadata.name === address.name),
    async *pages(type, options) {
      yield { items: await list(type, options), isLast: true };
    },
    call: async () => Promise.reject(new KubeError(404, "No such API group")),
    create: async (_, object) => object,
  };
}

/** The real server on loopback, with the gate's and the guard's answerers, for a cluster that has these objects. */
export async function startWebhook(objects: object[]) {
  const registration = ["Validating", "Mutating"].map((type) => ({
    apiVersion: "admissionregistration.k8s.io/v1",
    kind: `${type}WebhookConfiguration`,
    metadata: { name: GATE_NAME },
  }));
  const management = { objects: [...objects, ...registration], gaps: [], exhaustive: true };
  const source = snapshotSource({ management, clusters: new Map() });
  const client = clientOf(objects);
  const logged: string[] = [];
  const log = (line: string) => void logged.push(line);
  const gate = new DeletionAdmission(client, { ...source, seen: () => undefined }, { user: "holdfast", log });
  const upgrades = new UpgradeAdmission(client, source, log);
  const guard = new GuardAdmission(client, "https://holdfast.example.com", log);
  const answerers = {
    "/gate": async (review) => ({ refusal: await gate.refusal(review) }),
    "/upgrades": (review) => upgrades.answer(review, { holdAgents: false }),
    "/guard": async (review) => ({ refusal: await guard.refusal(review, false) }),
    "/lenient-guard": async (review) => ({ refusal: await guard.refusal(review, true) }),
  };
  const tls = await selfSigned([HOST], DAY_MS);
  const answering = { answerers, isRegistered: async () => true, registry: new Registry(), log };
  const { port } = await serveWebhook({ host: HOST, port: 0 }, tls, answering);
  const agent = new Agent({ keepAlive: true, ca: tls.cert });

  return async (route: string, body: Buffer | string) => {
    const response = await new Promise((resolve, reject) =>
      request({ host: HOST, port, agent, method: "POST", path: keyed(route) }, resolve)
        .on("error", reject)
        .end(body),
    );
    return { status: response.statusCode, answer: await json(response), logged: logged.splice(0) };
  };
}
