import { gunzipSync } from "node:zlib";
import { someOf } from "@/lib/collections";
import type { Fleet } from "@/lib/fleet/fleet";
import { heldUpgrade, isApplied, matchesValues } from "@/lib/fleet/progress";
import { releaseOf } from "@/lib/fleet/release-name";
import type { BundleDeployment, Content } from "@/lib/fleet/types";
import { isWithin, VERSIONS } from "@/lib/fleet/version";
import { addressText, type Secret } from "@/lib/kube/object";
import { described } from "./ledger";
import { adoptedObjects, heirsOf } from "./notes";
import type { Reading } from "./plan";
import type { Uninstall } from "./uninstall";

const LARGEST_CONTENT = 128 * 2 ** 20;

/**
 * A keep deploys the same chart with the same values once more, so it changes nothing as long as the chart renders the
 * same. Each check names one way in which it might not, or in which the agent would never finish.
 */
export interface KeepInput {
  fleet: Fleet;
  uninstall: Uninstall;
  deployment: BundleDeployment;
  reading: Reading;
  content?: Content;
  optionsSecret?: Secret;
}

type Check = (input: KeepInput) => string | false | undefined;

const fleetKnowsKeep: Check = ({ fleet, uninstall: { agent } }) => {
  if (!agent.version) return "Fleet's version is unknown, and before v0.7 it ignores keepResources";
  const old = [agent.version, fleet.version].find((version) => isWithin(version, VERSIONS.withoutKeepResources));
  return old && `Fleet ${old} has no keepResources, which came in v0.7`;
};

const releaseIsSettled: Check = ({ deployment, reading, uninstall: { summary, release } }) => {
  if (!deployment.status?.release || !isApplied(deployment)) {
    return "the agent has not applied the bundle's last change, and a keep would roll that out";
  }
  if (addressText(release) !== addressText(releaseOf(deployment)))
    return `the bundle no longer names the release ${release.name}`;
  if (!summary && !("unread" in reading))
    return `the release ${release.name} has no readable record that belongs to this bundle`;
  return (
    summary &&
    summary.status !== "deployed" &&
    `the release is "${summary.status}", and a deploy could uninstall it or roll it back`
  );
};

const noUpgradeIsHeld: Check = ({ deployment }) =>
  heldUpgrade(deployment) && "an upgrade of it is held too, and Fleet has already replaced its values and its Content";

const agentWouldDeploy: Check = ({ deployment: { spec } }) =>
  spec?.offSchedule && "the cluster is outside its Schedule, so the agent would not deploy";

const nothingHasChangedHands: Check = ({ fleet, uninstall, deployment, reading }) => {
  const [heir] = heirsOf(fleet, uninstall);
  if (heir) return `bundle ${heir.metadata.name} shares its release or objects, and a keep would take them back`;
  if ("unread" in reading) return undefined;
  const live = (deployment.status?.resources ?? []).flatMap(
    ({ apiVersion = "", kind = "", ...address }) => reading.find({ apiVersion, kind }, address) ?? [],
  );
  const adopted = adoptedObjects(live, uninstall);
  return (
    adopted.length > 0 &&
    `another release has taken over ${someOf(adopted.map(described))}, and a keep would take that back`
  );
};

const valuesAreTheSame: Check = ({ deployment, optionsSecret }) => {
  const { spec } = deployment;
  if (spec?.options?.helm?.valuesFrom?.length || spec?.options?.downstreamResources?.length) {
    return "its values come from valuesFrom or downstreamResources, which may have changed since the last deploy";
  }
  if (spec?.options?.helm?.force || spec?.options?.correctDrift?.force)
    return "it deploys with force, which replaces its objects";
  return !matchesValues(deployment, optionsSecret) && "the Secret with its Helm values is missing or has changed";
};

const unzipped = (bytes: Buffer) => gunzipSync(bytes, { maxOutputLength: LARGEST_CONTENT });

/** Every file of the bundle as text. A packed subchart's files lie in its tar as plain text. */
function filesOf({ content = "" }: Content): { name: string; text: string }[] {
  const { resources } = JSON.parse(unzipped(Buffer.from(content, "base64")).toString()) as {
    resources?: { name: string; content?: string; encoding?: string }[];
  };
  return (resources ?? []).map(({ name, content: stored = "", encoding }) => {
    const decoded = Buffer.from(stored, encoding ? "base64" : "utf8");
    const bytes = encoding === "base64+gz" ? unzipped(decoded) : decoded;
    return { name, text: (name.endsWith(".tgz") ? unzipped(bytes) : bytes).toString() };
  });
}

const ALWAYS_VARIES =
  /(?<![\w.$"-])(lookup|rand(?:AlphaNum|Alpha|Numeric|Ascii|Bytes|Int)|uuidv4|gen(?:CA|PrivateKey|SelfSignedCert|SignedCert)\w*)\b|\.(Release\.Revision)\b/;
const VARIES_AFTER_INSTALL = /\.(Release\.Is(?:Install|Upgrade))\b/;

function varyingCall(text: string, isFirstRevision: boolean) {
  for (const part of text.split("{{").slice(1)) {
    const action = part.split("}}", 1)[0] ?? "";
    if (/^-?\s*\/\*/.test(action)) continue;
    const match = action.match(ALWAYS_VARIES) ?? (isFirstRevision ? action.match(VARIES_AFTER_INSTALL) : null);
    if (match) return match[1] ?? match[2];
  }
  return undefined;
}

const chartRendersTheSame: Check = ({ deployment: { spec, status }, content }) => {
  if (spec?.helmChartOptions || spec?.ociContents)
    return "the agent would download its chart again, and Holdfast cannot check what it would get";
  if (!content) return "Fleet has already removed the Content that it was deployed from";
  const isFirstRevision = Boolean(status?.release?.endsWith(":1"));
  try {
    for (const { name, text } of filesOf(content)) {
      const isRendered = /(^|\/)templates\/|\.tgz$|(^|\/)values\.yaml$/.test(name) && !name.endsWith("NOTES.txt");
      const call = isRendered && varyingCall(text, isFirstRevision);
      if (call) return `${name} uses ${call}, so an upgrade could change or drop objects`;
    }
    return undefined;
  } catch {
    return "its Content could not be unpacked";
  }
};

const CHECKS = [
  fleetKnowsKeep,
  nothingHasChangedHands,
  noUpgradeIsHeld,
  releaseIsSettled,
  agentWouldDeploy,
  valuesAreTheSame,
  chartRendersTheSame,
];

/** Why this release cannot be kept safely, if it cannot. */
export function keepRefusal(input: KeepInput): string | undefined {
  for (const check of CHECKS) {
    const reason = check(input);
    if (reason) return `Keeping ${input.uninstall.release.name} is a Helm upgrade, and is not safe here: ${reason}.`;
  }
  return undefined;
}
