import { isDeepStrictEqual } from "node:util";
import { groupBy, present, someOf, unique } from "@/lib/base/collections";
import { isA } from "@/lib/kube/object";
import { SECRETS } from "@/lib/kube/resources";
import { soundsLikeCredential } from "@/lib/masking/credential-names";
import { storeOfImage } from "../data-stores/images";
import { mountsOf, storesData } from "../mounts";
import { described } from "../object-outcomes";
import { isWorkloadKind, templateOf } from "../workloads";
import { isOfCertificate } from "./certificates";
import type { CheckContext, UpgradeCheck, UpgradeFinding } from "./check";
import { ENCRYPTS_DATA, type Given, givenTo, PASSWORD, remedyFor, SALTED_HASH, sourceOf } from "./credentials";
import { usedElsewhere } from "./secrets-elsewhere";
import { type Continued, workloadsAmong } from "./successors";

/** Does each program still know its secrets? Stored data goes on expecting the password or key that it was made with. */

interface Change extends Given {
  workload: Continued;
}

const namesOf = ({ name, field }: Given) => [name, field.replace(/^data\./, "")];
const isNamed = (given: Given, pattern: RegExp) => namesOf(given).some((name) => pattern.test(name));

function changesIn(context: CheckContext, workload: Continued): Change[] {
  const earlier = givenTo(context, workload.before, "before");
  return givenTo(context, workload.after, "after").flatMap((given) => {
    const old =
      earlier.find(({ name, container }) => name === given.name && container.name === given.container.name) ??
      earlier.find((it) => !isWorkloadKind(it.holder) && sourceOf(it) === sourceOf(given));
    const isOther =
      given.isMadeAnew || (old?.value !== undefined && given.value !== undefined && old.value !== given.value);
    const hasGenerated =
      given.isFile && given.isMadeAnew === "surely" && /passw|secret|key|token/i.test(given.value ?? "");
    const isSecret =
      isA(given.holder, SECRETS) || soundsLikeCredential(given.name) || isNamed(given, PASSWORD) || hasGenerated;
    const isHarmless = SALTED_HASH.test(given.value ?? "") || isOfCertificate(context, given.holder, given.field);
    return old && isOther && isSecret && !isHarmless ? [{ ...given, workload, isGuess: old.isGuess }] : [];
  });
}

/** Its pods go on with the old value in their environment. */
const keepsOldValue = ({ workload: { before, after, unknown }, isFile }: Change) =>
  !isFile &&
  after.kind !== "CronJob" &&
  !unknown?.random?.length &&
  isDeepStrictEqual(templateOf(before)?.spec, templateOf(after)?.spec) &&
  isDeepStrictEqual(templateOf(before)?.metadata?.annotations ?? {}, templateOf(after)?.metadata?.annotations ?? {});

function harmOf(context: CheckContext, changes: Change[]): { isSure: boolean; why: string } | undefined {
  const [first] = changes as [Change];
  const isPassword = changes.some((change) => isNamed(change, PASSWORD));
  const encrypts = changes.some((change) => isNamed(change, ENCRYPTS_DATA) && !isNamed(change, /access|aws|s3|api/i));
  // A password that is changed on purpose may be another system's, unless it is the data store that gets it.
  const keeper = changes.find(({ workload, container, isInit }) =>
    mountsOf(workload.after)
      // An init container hands what it gets on to the others.
      .filter((mount) => isInit || mount.container === container)
      .some((mount) => encrypts || first.isMadeAnew || (isPassword && storeOfImage(mount.container.image ?? ""))),
  );
  if (keeper) {
    const isSure = encrypts || isPassword;
    return {
      isSure,
      why: `The data of ${described(keeper.workload.after)} ${isSure ? "was" : "may have been"} set up with the old one.`,
    };
  }
  if (encrypts) {
    const isSure = workloadsAmong(context.continued).some(({ after }) => storesData(after));
    return {
      isSure,
      why: "Its name suggests an encryption key, and data that was encrypted with the old key can then no longer be read.",
    };
  }
  if (!first.isMadeAnew) return undefined;
  const stale = changes.filter(keepsOldValue).map(({ workload }) => workload.after);
  const users = unique(changes.map(({ workload }) => workload.after));
  if (stale.length && users.length > 1) {
    const why = `${someOf(unique(stale).map(described))} keeps the old value until its pods restart, so the workloads that share it may have different values.`;
    return { isSure: unique(stale).length < users.length, why };
  }
  return changes.some((change) => isNamed(change, /db|database|sql|postgres|mongo|redis/i) && isPassword) &&
    !storeOfImage(first.container.image ?? "")
    ? { isSure: false, why: "The database may still expect the old password." }
    : undefined;
}

function findingOf(context: CheckContext, changes: Change[]): UpgradeFinding | undefined {
  const [{ holder, field, name, isMadeAnew, isGuess }] = changes as [Change];
  const harm = harmOf(context, changes);
  if (!harm) return undefined;
  const what = isWorkloadKind(holder) ? name : field.replace(/^data\./, "");
  const how = {
    surely: "is made anew at each render",
    perhaps: "may be made anew, depending on what could not be read",
    never: isGuess ? "gets a fixed value, which may not be the one that the chart made" : "gets another value",
  }[isMadeAnew ?? "never"];
  return {
    code: "secret-changed",
    risk: harm.isSure && (isMadeAnew ? isMadeAnew === "surely" : !isGuess) ? "outage" : "unknown",
    object: holder,
    field,
    hurts: unique(changes.map(({ workload }) => workload.after)),
    text: `${what} of ${described(holder)} ${how}. ${harm.why}`,
    fix: remedyFor(Boolean(isMadeAnew)),
  };
}

export const checkSecrets: UpgradeCheck = (context) => {
  const changes = workloadsAmong(context.continued).flatMap((workload) => changesIn(context, workload));
  const bySource = groupBy(changes, sourceOf);
  const secrets = context.continued.map(({ after }) => after).filter((object) => isA(object, SECRETS));
  const findings = present([
    ...[...bySource.values()].map((alike) => findingOf(context, alike)),
    ...secrets.map((secret) => usedElsewhere(context, secret, new Set(bySource.keys()))),
  ]);
  const checked = "No password or key changes under a program that stores data with it.";
  return findings.length || !(secrets.length + changes.length) ? findings : [{ checked }];
};
