import { namesOf } from "@/lib/analysis/deployment/message-context";
import { groupBy, present, someOf } from "@/lib/base/collections";
import { oncePer } from "@/lib/base/memo";
import { unmetDependencies } from "@/lib/fleet/dependencies";
import type { Fleet } from "@/lib/fleet/fleet";
import { bundleFailureOf, lastFailureOf } from "@/lib/fleet/state";
import type { Bundle, BundleDeployment, ListedResource, ModifiedResource } from "@/lib/fleet/types";
import { waitsOf } from "@/lib/fleet/waits";
import { isAllHidden, messageMasker, publicWordsIn } from "@/lib/masking/messages";

/** Why something has its state, from what the store has. A list reads nothing, so its errors show only public words. */

const LONGEST_REASON = 300;

export const changeOf = ({ missing, exist, delete: isExtra }: ModifiedResource) =>
  missing ? (exist ? "not-owned" : "missing") : isExtra ? "extra" : "modified";

const CHANGES = {
  modified: "modified",
  missing: "missing",
  "not-owned": "not owned by this bundle",
  extra: "left over from an earlier revision",
};

const are = (objects: ListedResource[], what: string) =>
  `${someOf(objects.map(({ kind, name }) => `${kind} ${name}`))} ${objects.length > 1 ? "are" : "is"} ${what}.`;

/** What the agent reports of the deployment's objects. It stops looking once an install has failed for good. */
export function troubleOf(deployment: BundleDeployment) {
  const { nonReadyStatus: unready, modifiedStatus: modified, ready, release } = deployment.status ?? {};
  if (!release) return undefined;
  const sentences = present([
    unready?.length ? are(unready, "not Ready") : !ready && !lastFailureOf(deployment) && "It is not Ready.",
    ...[...groupBy(modified ?? [], changeOf)].map(([change, objects]) => are(objects, CHANGES[change])),
  ]);
  return sentences.join(" ") || undefined;
}

const publicErrorOf = oncePer((deployment: BundleDeployment) =>
  messageMasker({ publicWords: publicWordsIn(namesOf(deployment)) })(lastFailureOf(deployment)?.message ?? ""),
);

/** `masked` has messages that were masked with more knowledge. */
export function errorOf(fleet: Fleet, deployment: BundleDeployment, masked?: ReadonlyMap<string, string>) {
  const failure = lastFailureOf(deployment);
  if (!failure) return undefined;
  const message = (masked?.get(failure.message ?? "") ?? publicErrorOf(deployment)).replace(/^not installed: /, "");
  // An older snapshot hides the message whole, also the one that only tells of a dependency.
  if (isAllHidden(message) && unmetDependencies(fleet, deployment).length) return undefined;
  const isFinal = failure.type === "Installed" && !deployment.status?.release;
  const deploying = isFinal
    ? "Helm failed, and the agent does not try this version again"
    : "The agent could not deploy it";
  return {
    text: failure.type === "Monitored" ? "The agent cannot check its objects" : deploying,
    message: isAllHidden(message) ? undefined : message,
    at: failure.lastUpdateTime,
  };
}

export const shortened = (text: string) =>
  text.length > LONGEST_REASON ? `${text.slice(0, LONGEST_REASON - 1)}…` : text || undefined;

export function reasonOf(fleet: Fleet, deployment: BundleDeployment, now: number) {
  const error = errorOf(fleet, deployment);
  const sentences = present([
    error && present([error.text, error.message]).join(": ").replace(/\.?$/, "."),
    troubleOf(deployment),
    ...waitsOf(fleet, deployment, now).map(({ text }) => text),
  ]);
  return shortened(sentences.join(" "));
}

export const bundleErrorOf = oncePer((bundle: Bundle) => {
  const failure = bundleFailureOf(bundle);
  const { name, namespace } = bundle.metadata;
  const [, cluster, workspace] = failure?.message?.match(/^targeting error: cluster (\S+) in namespace (\S+):/) ?? [];
  const mask = messageMasker({ publicWords: publicWordsIn([name, namespace, workspace === namespace ? cluster : ""]) });
  return failure ? `Fleet cannot deploy the Bundle: ${mask(failure.message ?? "")}` : "";
});
