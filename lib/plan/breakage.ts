import { present, unique } from "@/lib/collections";
import { selects } from "@/lib/fleet/selector";
import { type KubeObject, type Labels, resource } from "@/lib/kube/object";
import { CRDS, SECRETS, type ServiceReference, VALIDATING_WEBHOOKS, VOLUMES } from "@/lib/kube/resources";
import { described, type Ledger } from "./ledger";
import { CSI_DRIVERS, claimOfVolume, LONGHORN_DRIVER, STORAGE_CLASSES, volumesOfDriver } from "./storage";
import { activeWorkloads, podSpecOf, templateOf } from "./workloads";

interface Backend {
  service?: { name: string };
  serviceName?: string;
}

interface Ingress extends KubeObject {
  spec?: {
    defaultBackend?: Backend;
    rules?: { http?: { paths?: { backend?: Backend }[] } }[];
    tls?: { secretName?: string }[];
  };
}

const SERVICES = resource<KubeObject & { spec?: { selector?: Labels } }>("v1", "Service", "services");
const INGRESSES = resource<Ingress>("networking.k8s.io/v1", "Ingress", "ingresses");
const API_SERVICES = resource<KubeObject & { spec?: { service?: ServiceReference } }>(
  "apiregistration.k8s.io/v1",
  "APIService",
  "apiservices",
);
const MUTATING_WEBHOOKS = { ...VALIDATING_WEBHOOKS, kind: "MutatingWebhookConfiguration" };

/** A driver's node plugin shows itself by the socket folder that it shares with the kubelet. */
function provides(object: KubeObject, driver: string) {
  if (object.kind === CSI_DRIVERS.kind) return object.metadata.name === driver;
  if (object.kind !== "DaemonSet") return false;
  if (driver === LONGHORN_DRIVER && object.metadata.name === "longhorn-manager") return true;
  return (podSpecOf(object).volumes ?? []).some(({ hostPath }) => hostPath?.path.split("/").includes(driver));
}

function breakStorage(ledger: Ledger, sparedDrivers: string[]) {
  const { index } = ledger;
  const drivers = unique(
    present([
      ...index.all(VOLUMES).map((volume) => volume.spec?.csi?.driver),
      ...index.all(STORAGE_CLASSES).map((storageClass) => storageClass.provisioner),
    ]),
  );
  for (const driver of drivers.filter((name) => !sparedDrivers.includes(name))) {
    const provider = [...ledger.gone].find((object) => provides(object, driver));
    if (!provider) continue;
    const classes = index.all(STORAGE_CLASSES).filter(({ provisioner }) => provisioner === driver);
    for (const user of [...volumesOfDriver(index, driver), ...classes]) {
      ledger.mark(user, "broken", `Its storage driver, ${driver}, is removed`, provider);
    }
  }
  for (const volume of index.all(VOLUMES).filter((candidate) => ledger.fails(candidate))) {
    const claim = claimOfVolume(index, volume);
    if (claim) ledger.mark(claim, "broken", "Its volume can no longer be mounted", volume);
  }
}

function loses(ledger: Ledger, user: KubeObject, needs: (KubeObject | undefined)[], effect = "") {
  const lost = needs.find((need) => ledger.fails(need));
  if (lost) ledger.mark(user, "broken", `It loses ${described(lost)}${effect}`, lost);
}

function breakWorkloads(ledger: Ledger) {
  for (const { workload, owner, needs } of activeWorkloads(ledger.index)) {
    if (!ledger.goes(workload)) loses(ledger, owner, needs);
  }
}

function breakServices(ledger: Ledger) {
  const namespacesWithLosses = new Set([...ledger.gone].map(({ metadata }) => metadata.namespace));
  for (const service of ledger.index.all(SERVICES)) {
    const { namespace } = service.metadata;
    const matchLabels = service.spec?.selector ?? {};
    if (!namespacesWithLosses.has(namespace) || !Object.keys(matchLabels).length) continue;
    const backends = activeWorkloads(ledger.index).filter(
      ({ workload }) =>
        workload.metadata.namespace === namespace && selects({ matchLabels }, templateOf(workload)?.metadata?.labels),
    );
    const [first] = backends;
    if (first && backends.every(({ workload }) => ledger.goes(workload))) {
      ledger.mark(service, "broken", "Every workload behind it is deleted", first.owner);
    }
  }
}

function breakServiceUsers(ledger: Ledger) {
  const { index } = ledger;
  const service = (reference: Partial<ServiceReference> | undefined) => index.find(SERVICES, reference ?? {});
  for (const configuration of [...index.all(VALIDATING_WEBHOOKS), ...index.all(MUTATING_WEBHOOKS)]) {
    const failingClosed = (configuration.webhooks ?? []).filter(({ failurePolicy }) => failurePolicy !== "Ignore");
    const services = failingClosed.map(({ clientConfig }) => service(clientConfig.service));
    loses(ledger, configuration, services, ", so the requests that it checks will be refused");
  }
  for (const api of index.all(API_SERVICES)) loses(ledger, api, [service(api.spec?.service)], ", so its API goes down");
  for (const crd of index.all(CRDS)) {
    loses(ledger, crd, [service(crd.spec?.conversion?.webhook?.clientConfig?.service)], ", which converts its objects");
  }
  for (const ingress of index.all(INGRESSES)) {
    const { namespace } = ingress.metadata;
    const paths = (ingress.spec?.rules ?? []).flatMap((rule) => rule.http?.paths ?? []);
    const backends = [ingress.spec?.defaultBackend, ...paths.map((path) => path.backend)];
    loses(ledger, ingress, [
      ...backends.map((backend) => service({ namespace, name: backend?.service?.name ?? backend?.serviceName })),
      ...(ingress.spec?.tls ?? []).map(({ secretName }) => index.find(SECRETS, { namespace, name: secretName })),
    ]);
  }
}

/** Marks what stays but loses something that it needs. Each step builds on the one before. */
export function markBreakage(ledger: Ledger, sparedDrivers: string[] = []) {
  if (!ledger.gone.size) return;
  breakStorage(ledger, sparedDrivers);
  breakWorkloads(ledger);
  breakServices(ledger);
  breakServiceUsers(ledger);
}
