import { LONGEST_RELEASE_NAME, releaseOf, sparedRelease } from "@/lib/fleet/release-name";
import { VERSIONS } from "@/lib/fleet/version";
import { addressText } from "@/lib/kube/object";
import { FLEET_ON_GITHUB, type Hazard, type HazardFacts, may, type ReleaseSubject, will } from "./types";

interface AgentHazard extends Hazard<ReleaseSubject> {
  /** Set when the uninstall comes before a deploy, which does not look at `keepResources`. */
  ignoresKeep?: boolean;
  /** Set when only a release's record can tell, so that an unread cluster is unknown. */
  needsRecords?: boolean;
}

const EXPECTING_SHORTENED_NAMES = ">=0.15.6 <0.16.0 || >=0.16.1";
const PIN_THE_NAME =
  "Before the upgrade, set helm.releaseName in each bundle's fleet.yaml to the name that its release has now.";

/** Whether the garbage collector of that agent leaves the release alone. */
const isSpared = ({ deployment, release }: ReleaseSubject, version: string) =>
  deployment !== undefined && addressText(sparedRelease(deployment, version)) === addressText(release);

/** An agent installs under one of these names and expects the other, so the release is right for some version. */
const hasDerivedName = (subject: ReleaseSubject) =>
  ["v0.15.5", "v0.15.6"].some((version) => isSpared(subject, version));

/** What a new agent uninstalls by itself. Nothing is deleted on the management cluster first. */
export const AGENT_HAZARDS: AgentHazard[] = [
  {
    id: "shortened-name-disowned",
    title: "The agent does not recognise a release whose name it shortened",
    from: EXPECTING_SHORTENED_NAMES,
    to: VERSIONS.disowningShortenedNames,
    versions: "v0.16.0, after v0.15.6 had the fix",
    source: `${FLEET_ON_GITHUB}/issues/5261`,
    remedy: `Go to Fleet v0.16.1 or newer instead. Or: ${PIN_THE_NAME}`,
    predictedUninstalls: (subject, { to }) =>
      hasDerivedName(subject) &&
      !isSpared(subject, to) &&
      will(
        `Agent ${to} takes ${subject.release.name} for a stray, since its name is not its bundle's, and uninstalls and reinstalls it in a loop`,
      ),
  },
  {
    id: "full-name-disowned",
    title: "The agent no longer recognises a release that has its bundle's exact name",
    from: VERSIONS.disowningShortenedNames,
    to: EXPECTING_SHORTENED_NAMES,
    versions: "v0.15.6, and v0.16.1 or newer, for releases that v0.5.2 or older installed",
    source: `${FLEET_ON_GITHUB}/commit/665c548de`,
    remedy: PIN_THE_NAME,
    predictedUninstalls: (subject, { to }) =>
      subject.deployment &&
      hasDerivedName(subject) &&
      !isSpared(subject, to) &&
      will(
        `Agent ${to} expects the name ${releaseOf(subject.deployment).name}, and uninstalls ${subject.release.name}`,
      ),
  },
  {
    id: "release-name-changed",
    title: "The agent installs under a new name, which it then does not recognise",
    from: "<0.5.3",
    to: ">=0.3.5 <0.15.6 || 0.16.0",
    versions: "v0.3.5 for names of 53 characters, and v0.5.3 for names with a dot or two dashes in a row",
    source: `${FLEET_ON_GITHUB}/issues/1511`,
    remedy: PIN_THE_NAME,
    predictedUninstalls(subject, { from, to }) {
      const { deployment, release } = subject;
      if (!deployment || !isSpared(subject, to) || releaseOf(deployment, from).name !== release.name) return undefined;
      const { name } = releaseOf(deployment, to);
      return (
        name !== release.name &&
        may(
          `At its next deploy, agent ${to} installs ${release.name} again as ${name}. If that release takes the objects over, the agent uninstalls it as a stray`,
        )
      );
    },
  },
  {
    id: "long-name-uninstallable",
    title: "The agent uninstalls a release with a shortened name, and cannot install it again",
    from: ">=0.3.5 <0.5.2",
    to: "0.5.2",
    versions: "v0.5.2",
    source: `${FLEET_ON_GITHUB}/blob/v0.5.2/pkg/helmdeployer/deployer.go`,
    remedy: PIN_THE_NAME,
    predictedUninstalls: ({ deployment, release }, { to }) =>
      deployment &&
      releaseOf(deployment, to).name.length > LONGEST_RELEASE_NAME &&
      will(`Agent ${to} uninstalls ${release.name}, and Helm refuses its bundle's full name as too long`),
  },
  {
    id: "pending-install",
    title: "A release in pending-install is uninstalled before its next deploy",
    from: "<0.13.2 || >=0.13.10 <0.14.0 || >=0.14.4",
    to: VERSIONS.uninstallingPendingInstalls,
    versions: "v0.13.2 to v0.13.9, and v0.14.0 to v0.14.3",
    source: `${FLEET_ON_GITHUB}/issues/4572`,
    remedy: "Go to Fleet v0.13.10, v0.14.4 or newer instead, or get these releases out of pending-install first.",
    ignoresKeep: true,
    needsRecords: true,
    predictedUninstalls({ deployment, release, summary }, { to }) {
      if (!deployment || summary?.status !== "pending-install") return undefined;
      if (addressText(releaseOf(deployment, to)) !== addressText(release)) return undefined;
      const verdict = deployment.spec?.paused || deployment.spec?.offSchedule ? may : will;
      return verdict(
        `Release ${release.name} is in "pending-install", and the next deploy by agent ${to} uninstalls it first, even with keepResources`,
      );
    },
  },
  {
    id: "unfinished-strays",
    title: "The agent finds stray releases that it used to overlook",
    from: "<0.15.0",
    to: VERSIONS.uninstallingSupersededRecords,
    versions: "v0.15.0 and newer, which use Helm 4",
    source: `${FLEET_ON_GITHUB}/blob/v0.15.0/internal/helmdeployer/list.go`,
    remedy:
      "To keep a stray release's objects, delete its records, the Secrets named sh.helm.release.v1.NAME.vN, before the upgrade.",
    needsRecords: true,
    // Helm 3 lists only the releases that are deployed or failed.
    predictedUninstalls: (subject, { to }) =>
      subject.summary &&
      !["deployed", "failed"].includes(subject.summary.status) &&
      !isSpared(subject, to) &&
      will(
        `No BundleDeployment claims release ${subject.release.name}, which is "${subject.summary.status}". Older agents overlook it, and agent ${to} uninstalls it`,
      ),
  },
];

export const isAgentHazard = (hazard: HazardFacts) => AGENT_HAZARDS.some((own) => own === hazard);
