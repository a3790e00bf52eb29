import { bundleOfRelease } from "@/lib/fleet/agent";
import { Fleet } from "@/lib/fleet/fleet";
import type { ReleaseSummary } from "@/lib/helm/release";
import type { Attempt } from "@/lib/holds/guard-records";
import type { Subject } from "@/lib/holds/records";
import { addressText, type KubeObject } from "@/lib/kube/object";
import { cause } from "@/lib/plan/causes/cause";
import { digest } from "@/lib/plan/coverage";
import { planUninstalls, type Reading, riskOf } from "@/lib/plan/plan";
import { planRemoval } from "@/lib/plan/removal";
import type { Cause, Plan } from "@/lib/plan/types";

/** What the guard's subjects are called, and what they come to. All pure. */

export const NO_FLEET = new Fleet([]);

const releaseOf = ({ target, release }: Subject) => addressText({ namespace: target.namespace, name: release ?? "" });

export const titleOf = ({ target, release }: Subject) => release ?? `${target.kind} ${addressText(target)}`;

export const actionOn = (subject: Subject) =>
  subject.release ? `uninstall ${releaseOf(subject)}` : `delete ${titleOf(subject)}`;

export function causeOf(subject: Subject, reason = ""): Cause {
  const summary = `The guard refused to ${actionOn(subject)}`;
  return cause(subject.release ? "guarded-uninstall" : "guarded-deletion", [actionOn(subject)], {
    text: `${summary}. ${reason}`,
    summary,
    remedy: subject.release
      ? 'Restore the release with helm rollback. Until then it stays in "uninstalling", and if Fleet manages it, Fleet\'s next deploy tries the uninstall again.'
      : "Tell whoever asked for it. The guard refuses each further try too.",
  });
}

/** The id of a cause's page, which the guard can name without a word from the dashboard. */
export const pageIdOf = ({ key }: Cause, isHeld: boolean) => digest([key, isHeld], 16);

/** Fleet's marks on a release stop only Fleet's agent, and this uninstall has begun. */
export function planHelmUninstall(
  { fleet, cluster }: { fleet: Fleet; cluster: string },
  release: ReleaseSummary,
  reading: Reading,
  why: Cause,
): Plan {
  const summary = { ...release, annotations: {}, earlier: [] };
  const uninstall = { cluster, bundle: "", release, summary, cause: why, agent: {}, ignoresKeep: true };
  const [plan] = planUninstalls(fleet, [uninstall], reading) as [Plan];
  return { ...plan, bundle: bundleOfRelease(release) };
}

function planSubject(site: { fleet: Fleet; cluster: string }, subject: Subject, reading: Reading, why: Cause) {
  const { apiVersion, kind, namespace, name } = subject.target;
  if (!subject.release) {
    const object: KubeObject = { apiVersion, kind, metadata: { namespace, name } };
    return planRemoval({ cluster: site.cluster, target: object, cause: why }, reading);
  }
  const release =
    "unread" in reading
      ? undefined
      : reading.installed.readable.find((it) => it.secretName === name && it.namespace === namespace);
  if (release) return planHelmUninstall(site, release, reading, why);
  const unknowns = [
    "unread" in reading ? reading.unread : `The release record ${addressText(subject.target)} cannot be read`,
  ];
  const basis = "unread" in reading ? "status" : "cluster";
  const nothing = { objects: [], hooks: [], notes: [] };
  return {
    ...nothing,
    cluster: site.cluster,
    bundle: "",
    release: releaseOf(subject),
    action: "uninstall",
    cause: why,
    risk: "unknown",
    unknowns,
    basis,
  } satisfies Plan;
}

/** What the guard could not read is part of what an admin is shown, or no approval could satisfy it. */
export function planAttempt(
  site: { fleet: Fleet; cluster: string },
  { spec, status }: Attempt,
  reading: Reading,
): Plan {
  const plan = planSubject(site, spec, reading, causeOf(spec, status.reason));
  if (!status.isDoubt) return plan;
  const unknowns = [...plan.unknowns, status.reason ?? ""];
  return { ...plan, unknowns, risk: riskOf(plan.objects, unknowns) };
}
