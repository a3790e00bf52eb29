import { present, unique } from "@/lib/base/collections";
import { messageOf } from "@/lib/base/errors";
import type { Source } from "@/lib/cluster/source";
import { givenVersion, isApplied, stagedVersion } from "@/lib/fleet/progress";
import { lastFailureOf } from "@/lib/fleet/state";
import { BUNDLE_DEPLOYMENTS, type BundleDeployment, type ListedResource } from "@/lib/fleet/types";
import { isReportCurrent } from "@/lib/fleet/waits";
import type { KubeClient } from "@/lib/kube/client";
import { isA, isTerminating, type KubeObject, type Resource } from "@/lib/kube/object";
import { PODS, type Workload } from "@/lib/kube/resources";
import { messageMasker } from "@/lib/masking/messages";
import { maskedShapes, textMasker } from "@/lib/masking/text";
import {
  detailsOf,
  EVENTS,
  isOf,
  type KubeEvent,
  type PodWithStatus,
  reasonOf,
  runsPods,
  warningsAbout,
} from "@/lib/plan/unready-pods";
import { readFileFacts } from "./bundle-files";
import { type ReleaseKnowledge, readKnowledge } from "./message-context";
import type { Diagnosis } from "./types";

const MOST_PODS = 20;
const MOST_EVENTS = 30;
const MOST_NAMESPACES = 10;
/** These events repeat what a container wrote. */
const QUOTES_CONTAINER = /^(Unhealthy|ProbeWarning|Failed(PostStart|PreStop)Hook)$/;

type Pod = PodWithStatus & Workload;

export interface InspectionRequest {
  source: Source;
  /** Of the deployment's cluster. Absent in a snapshot, and with no route. */
  client?: KubeClient;
  deployment: BundleDeployment;
  /** One of the same version of the deployment. Its Secrets are read again only for a message that is new. */
  earlier?: Inspection;
}

/** What the store does not have of one deployment. */
export interface Inspection {
  whole: BundleDeployment;
  /** From the files of the applied version. */
  chart?: string;
  /** Absent when the agent's report is current and shows no fault. */
  diagnosis?: Diagnosis;
  /** Each message that was met, masked. */
  masked: ReadonlyMap<string, string>;
  /** Set when the agent's error shows only what is known to be public. */
  isErrorCut?: boolean;
  knowledge?: ReleaseKnowledge;
}

async function listIn<T extends KubeObject>(request: InspectionRequest, type: Resource<T>, objects: ListedResource[]) {
  const { source, client, deployment } = request;
  const { state, saved, problem } = source.cluster(source.fleet().clusterIdOf(deployment));
  const namespaces = present(unique(objects.map(({ namespace }) => namespace)));
  if (state !== "read" || !(client || saved)) return { items: [], unknown: problem ?? "The cluster cannot be read" };
  if (!client) {
    const items = (saved ?? []).filter((object) => isA(object, type));
    return { items, unknown: items.length ? undefined : `The snapshot holds no ${type.plural}` };
  }
  const fieldSelector = type.kind === EVENTS.kind ? "type=Warning" : undefined;
  const problems = namespaces.length > MOST_NAMESPACES ? [`Only ${MOST_NAMESPACES} of its namespaces were read`] : [];
  const lists = await Promise.all(
    namespaces.slice(0, MOST_NAMESPACES).map((namespace) =>
      client.list(type, { namespace, fieldSelector }).catch((error) => {
        problems.push(maskedShapes(messageOf(error)));
        return [];
      }),
    ),
  );
  return { items: lists.flat(), unknown: problems[0] };
}

const timeOf = ({ series, lastTimestamp, eventTime, metadata }: KubeEvent) =>
  series?.lastObservedTime || lastTimestamp || eventTime || metadata.creationTimestamp || "";

async function readTrouble(request: InspectionRequest, { status }: BundleDeployment, recorded: ListedResource[]) {
  const unready = status?.nonReadyStatus ?? [];
  const objects = [...unready, ...(status?.resources ?? []), ...recorded];
  // Such a kind may be an operator's, which makes pods for it.
  const owners = [...objects.filter(runsPods), ...unready.filter(({ apiVersion = "v1" }) => apiVersion !== "v1")];
  const [pods, events] = await Promise.all([
    listIn(request, PODS as Resource<Pod>, owners),
    listIn(request, EVENTS, [...owners, ...unready]),
  ]);
  const failing = pods.items.filter(
    (pod) => !isTerminating(pod) && reasonOf(pod) && owners.some((it) => isOf(pod, it)),
  );
  const warnings = warningsAbout(events.items, objects, failing).sort((a, b) => timeOf(b).localeCompare(timeOf(a)));
  return {
    failing,
    warnings: warnings.slice(0, MOST_EVENTS),
    podsUnknown: pods.unknown,
    eventsUnknown: events.unknown,
  };
}

/** Whether the agent's error can quote only the values that are stored now. Its times have whole seconds. */
function isOfStoredValues({ source }: InspectionRequest, whole: BundleDeployment, knowledge: ReleaseKnowledge) {
  const failedAt = Date.parse(lastFailureOf(whole)?.lastUpdateTime ?? "");
  return (
    isReportCurrent(source.fleet(), whole, source.now()) &&
    givenVersion(whole) === stagedVersion(whole) &&
    knowledge.valuesWrittenAt <= failedAt
  );
}

type Trouble = Awaited<ReturnType<typeof readTrouble>>;
/** Masks a message. One that `isBlind` may quote what Holdfast cannot know as a secret. */
type Show = (text: string | undefined, isBlind?: boolean) => string | undefined;

function diagnosisOf(
  { failing, warnings, ...unknown }: Trouble,
  show: Show,
  secrets: string[],
  now: number,
): Diagnosis {
  // A pod's reason can name an image, which a chart makes from its values.
  const withoutSecrets = textMasker(secrets, () => "(hidden)");
  return {
    ...unknown,
    readAt: new Date(now).toISOString(),
    podCount: failing.length,
    pods: failing.slice(0, MOST_PODS).map((pod) => {
      const { restarts, message, lastWords } = detailsOf(pod);
      return {
        namespace: pod.metadata.namespace ?? "",
        name: pod.metadata.name,
        reason: withoutSecrets(reasonOf(pod) ?? ""),
        restarts,
        message: show(message),
        // A program may have got a secret from anywhere.
        lastWords: show(lastWords, true),
      };
    }),
    events: warnings.map((event) => ({
      object: `${event.involvedObject?.kind} ${event.involvedObject?.name}`,
      reason: maskedShapes(event.reason ?? ""),
      message: show(event.message, QUOTES_CONTAINER.test(event.reason ?? "")) ?? "",
      count: event.series?.count ?? event.count ?? 1,
      at: timeOf(event) || undefined,
    })),
  };
}

async function diagnose(request: InspectionRequest, whole: BundleDeployment) {
  const { source, earlier } = request;
  const access = source.cluster(source.fleet().clusterIdOf(whole));
  const read = () =>
    readKnowledge(source, access.state === "read" ? access.reader?.(async () => {}) : undefined, whole);
  const failure = lastFailureOf(whole);
  const before = earlier?.knowledge ?? (failure && (await read()));
  const trouble = await readTrouble(request, whole, before?.recorded ?? []);
  const summaries = (whole.status?.nonReadyStatus ?? []).flatMap(({ summary }) => summary?.message ?? []);
  const texts = present([
    ...summaries,
    ...trouble.failing.slice(0, MOST_PODS).flatMap((pod) => [detailsOf(pod).message, detailsOf(pod).lastWords]),
    ...trouble.warnings.map(({ message }) => message),
  ]);
  const hasNews = texts.some((text) => !earlier?.masked.has(text));
  const isDue = earlier ? hasNews || before?.isComplete === false : hasNews && !before;
  const knowledge = isDue ? await read() : before;

  const blind = messageMasker(knowledge);
  const informed = knowledge?.isComplete ? messageMasker({ ...knowledge, knowsAll: true }) : blind;
  const masked = new Map<string, string>();
  // A secret that was known at the earlier reading may have been changed since.
  const kept = earlier?.knowledge?.isComplete ? earlier.masked : undefined;
  const show: Show = (text, isBlind) => {
    if (text) masked.set(text, kept?.get(text) ?? (isBlind ? blind : informed)(text));
    return text && masked.get(text);
  };
  const isErrorCut = kept
    ? earlier?.isErrorCut
    : !knowledge?.isComplete || !knowledge.knowsFiles || !isOfStoredValues(request, whole, knowledge);
  show(failure?.message, isErrorCut);
  for (const text of summaries) show(text);
  return {
    diagnosis: diagnosisOf(trouble, show, knowledge?.secrets ?? [], source.now()),
    masked,
    isErrorCut,
    knowledge,
  };
}

/** Reads the cluster only where something is wrong, or the agent would not tell. Never rejects. */
export async function inspect(request: InspectionRequest): Promise<Inspection> {
  const { source, deployment, earlier } = request;
  const isRead = source.cluster(source.fleet().clusterIdOf(deployment)).state === "read";
  // After some failures the agent reports the version as applied, with no release.
  const { release, appliedDeploymentID } = deployment.status ?? {};
  const [found, files] = await Promise.all([
    earlier?.whole ?? source.find(BUNDLE_DEPLOYMENTS, deployment.metadata).catch(() => undefined),
    isRead || !release ? undefined : readFileFacts(source, deployment, appliedDeploymentID),
  ]);
  const whole = found ?? deployment;
  // While Helm waits for a new version's pods, the report is still that of the old one.
  const isWell =
    whole.status?.ready &&
    isApplied(whole) &&
    !lastFailureOf(whole) &&
    isReportCurrent(source.fleet(), whole, source.now());
  return { whole, chart: files?.chart, ...(isWell ? { masked: new Map() } : await diagnose(request, whole)) };
}
