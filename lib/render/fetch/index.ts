import { LRUCache } from "lru-cache";
import { sum } from "@/lib/base/collections";
import type { Source } from "@/lib/cluster/source";
import type { BundleDeployment, BundleFile, DeploymentOptions } from "@/lib/fleet/types";
import { KubeError } from "@/lib/kube/errors";
import { chartName, type Download, downloadChart } from "./chart";
import { chartAccess, requireUnmasked, storageAccess } from "./credentials";
import { sha256 } from "./digest";
import { DownloadSession, type RegistryLogin } from "./http";
import { FetchError, LIMITS, MIB } from "./limits";
import { savedDownload, type WantedDownload } from "./saved";
import { downloadStoredBundle } from "./stored-bundle";

/** Long enough for all the clusters of one rollout. After it, a range, a tag or a failure is looked at again. */
export const FRESH_MS = 10_000;
const KEPT_MIB = 128;

export type Fetched = { files: BundleFile[]; options: DeploymentOptions; notes: string[] } | { failure: string };

type Outcome = Download | FetchError;

const recent = new LRUCache<string, Outcome, () => Promise<Outcome>>({
  ttl: FRESH_MS,
  ttlAutopurge: true,
  maxSize: KEPT_MIB * MIB,
  sizeCalculation: (outcome) =>
    1 + ("files" in outcome ? sum(outcome.files.map((file) => file.content?.length ?? 0)) : 0),
  ignoreFetchAbort: true,
  fetchMethod: (_key, _stale, { context }) => context(),
});

async function shared(key: object, access: RegistryLogin, download: (session: DownloadSession) => Promise<Download>) {
  const context = async () => {
    const session = new DownloadSession(access, LIMITS.seconds);
    return download(session)
      .catch((error) => (error instanceof FetchError ? error : Promise.reject(error)))
      .finally(() => session.close());
  };
  const outcome = await recent.forceFetch(sha256(JSON.stringify([key, access])), { context });
  if (outcome instanceof FetchError) throw outcome;
  return outcome;
}

async function download(find: Source["find"], deployment: BundleDeployment, wanted: WantedDownload) {
  const { options, contentId } = wanted;
  const saved = await savedDownload(find, deployment, wanted);
  if (saved) return saved;
  if (deployment.spec?.ociContents) {
    const { reference, access } = await storageAccess(find, deployment, contentId);
    return shared([reference, contentId], access, (session) => downloadStoredBundle(session, reference, contentId));
  }
  const name = chartName(options);
  requireUnmasked(name.chart, name.repo);
  return shared(name, await chartAccess(find, deployment, options.helm), (session) => downloadChart(session, name));
}

function subjectOf({ spec }: BundleDeployment, { helm }: DeploymentOptions) {
  if (spec?.ociContents) return "The bundle's files";
  return /^[\w.-]+$/.test(helm?.chart ?? "") ? `The chart ${helm?.chart}` : "The chart";
}

/** The files that the agent would download for a deployment with `helmChartOptions` or `ociContents`. Never rejects. */
export async function fetchFiles(
  find: Source["find"],
  deployment: BundleDeployment,
  wanted: WantedDownload,
): Promise<Fetched> {
  try {
    return { ...(await download(find, deployment, wanted)), options: wanted.options };
  } catch (error) {
    // Any other message could quote an address or an answer.
    const isSafe = error instanceof FetchError || error instanceof KubeError;
    const reason = isSafe ? error.message : "its address or the server's answer cannot be used";
    return { failure: `${subjectOf(deployment, wanted.options)} could not be fetched: ${reason}` };
  }
}
