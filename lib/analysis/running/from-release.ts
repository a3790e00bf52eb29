import { oncePer } from "@/lib/base/memo";
import type { Source } from "@/lib/cluster/source";
import { bundleOfRelease } from "@/lib/fleet/agent";
import { isApplied } from "@/lib/fleet/progress";
import { releaseOf, reportedRelease, reportedRevision } from "@/lib/fleet/release-name";
import type { BundleDeployment, DeploymentOptions } from "@/lib/fleet/types";
import type { ReleaseImages } from "@/lib/helm/images";
import type { ReleaseSummary } from "@/lib/helm/release";
import { addressText } from "@/lib/kube/object";
import { secretLeaves } from "@/lib/masking/secret-values";
import { couldBeName, maskedShapes } from "@/lib/masking/text";
import type { Installed } from "@/lib/plan/cluster-index";
import { readHistory } from "../drift-scan/history";
import { Jobs, type Watch } from "./jobs";
import { maskedImages } from "./masked-images";
import { packagingOf, type Version } from "./types";

type Images = Pick<Version, "images" | "gap">;

interface Place {
  deployment: BundleDeployment;
  cluster: string;
  /** Whether the deployment still has the options that the revision was made with. */
  hasOptions: boolean;
}

const PARTIAL = { text: "Part of the release's manifest could not be read, so it may have more images." };
const VERSION_LIKE = /^v?\d+\.\d+[\w.+-]*$/;

const indexOf = oncePer(({ readable, corrupt }: Installed) => ({
  byAddress: new Map([...readable, ...corrupt].map((release) => [addressText(release), release])),
  byBundle: new Map(readable.map((release) => [bundleOfRelease(release), release])),
}));

/** The agent reports no release after some failures. A release that merely has the name may be someone else's. */
function newestOf(deployment: BundleDeployment, installed: Installed) {
  const { byAddress, byBundle } = indexOf(installed);
  const reported = reportedRelease(deployment);
  if (reported) return byAddress.get(addressText(reported));
  const named = byAddress.get(addressText(releaseOf(deployment)));
  const isOwn = named && ("problem" in named || bundleOfRelease(named) === deployment.metadata.name);
  return isOwn ? named : byBundle.get(deployment.metadata.name);
}

/** Whether records that were last read a while ago still show what the agent reports. */
export function showsReported(deployment: BundleDeployment, installed: Installed) {
  const newest = newestOf(deployment, installed);
  return Boolean(newest && "status" in newest && newest.revision === reportedRevision(deployment));
}

const takesFromSecrets = (options?: DeploymentOptions) => options?.helm?.valuesFrom?.some((it) => it.secretKeyRef);

const withoutCredentials = oncePer(({ names, values }: ReleaseImages) =>
  maskedImages(names, { credentials: secretLeaves(values, false) }),
);

/** Fleet has replaced the options, and the earlier ones may have named a Secret. Only names and versions stay. */
const withoutDoubtfulValues = oncePer(({ names, values }: ReleaseImages) =>
  maskedImages(names, {
    credentials: secretLeaves(values, false),
    fromSecrets: secretLeaves(values, true).filter((value) => !couldBeName(value) && !VERSION_LIKE.test(value)),
  }),
);

function chartIn({ chart = "" }: ReleaseSummary, { metadata }: BundleDeployment) {
  const [name, ...version] = chart.split(" ");
  return packagingOf(metadata.name, name, version.join(" "));
}

function notFleets(deployment: BundleDeployment, deployed: ReleaseSummary) {
  if (!bundleOfRelease(deployed)) return "The deployed revision was made with Helm, outside Fleet.";
  const reported = reportedRevision(deployment);
  return reported && reported !== deployed.revision && isApplied(deployment)
    ? "The deployed revision is not the one that Fleet reports, as after a rollback by hand."
    : undefined;
}

/** What runs on a cluster that is read, by the release records that Holdfast watches anyway. */
export class ReleaseVersions {
  readonly maskings = new Jobs<string[]>();

  constructor(private readonly source: Source) {}

  of(deployment: BundleDeployment, cluster: string, installed: Installed, watch: Watch): Version {
    const nothing = (text?: string): Version => ({
      from: "release",
      state: text ? "unknown" : "not-installed",
      images: [],
      gap: text ? { text } : undefined,
    });
    const newest = newestOf(deployment, installed);
    const { release, resources } = deployment.status ?? {};
    if (!newest) return nothing(release || resources?.length ? "The cluster has no record of the release." : undefined);
    if ("problem" in newest) return nothing("The release's newest record is corrupt.");
    if (newest.status === "uninstalled") return nothing();

    // The agent calls a version applied also when it has given up on it, and an earlier revision had other options.
    const imagesOf = (revision: ReleaseSummary) =>
      this.imagesOf(revision, { deployment, cluster, hasOptions: revision === newest && isApplied(deployment) }, watch);
    const deployed = [newest, ...(newest.earlier ?? [])].find(({ status }) => status === "deployed");
    const attempt = newest === deployed ? undefined : imagesOf(newest);
    const unfinished = attempt && {
      status: maskedShapes(newest.status),
      chart: chartIn(newest, deployment).chart,
      images: attempt.images,
    };
    if (!deployed) return { ...nothing("Helm has no revision on record as deployed."), unfinished };
    const { images, gap = attempt?.gap } = imagesOf(deployed);
    return {
      from: "release",
      ...chartIn(deployed, deployment),
      images,
      gap,
      unfinished,
      notFleets: notFleets(deployment, deployed),
    };
  }

  private imagesOf(revision: ReleaseSummary, { deployment, cluster, hasOptions }: Place, watch: Watch): Images {
    const { images } = revision;
    if (!images) return { images: [], gap: PARTIAL };
    const gap = images.isPartial ? PARTIAL : undefined;
    if (!images.values || !takesFromSecrets(deployment.spec?.options))
      return { images: (hasOptions ? withoutCredentials : withoutDoubtfulValues)(images), gap };

    // Only the cluster can tell which of those values came from the Secret. It is asked once for each revision.
    const key = JSON.stringify([cluster, revision.namespace, revision.secretName, images.names, isApplied(deployment)]);
    const load = async () =>
      maskedImages(images.names, (await readHistory(this.source, cluster, revision)).releaseSecrets);
    const outcome = this.maskings.ask(key, load, watch);
    if (outcome && "value" in outcome) return { images: outcome.value, gap };
    const text = "Its images may hold values from a Secret, which";
    return {
      images: [],
      gap: outcome
        ? { text: `${text} could not be read. ${outcome.problem}` }
        : { text: `${text} is being read.`, isPending: true },
    };
  }
}
