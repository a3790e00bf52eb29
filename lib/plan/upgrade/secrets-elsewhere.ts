import { present, someOf } from "@/lib/base/collections";
import { isCustomResource, type KubeObject } from "@/lib/kube/object";
import { objectKey } from "@/lib/kube/object-keys";
import type { Workload } from "@/lib/kube/resources";
import { storeOfImage } from "../data-stores/images";
import { storesData } from "../mounts";
import { described } from "../object-outcomes";
import { ownersOf } from "../references/backends";
import { activeWorkloads } from "../workloads";
import { isOfCertificate } from "./certificates";
import type { CheckContext, UpgradeFinding } from "./check";
import { ENCRYPTS_DATA, givenTo, keyMadeAnew, PASSWORD, remedyFor, SALTED_HASH, sourceOf } from "./credentials";
import { entriesAround } from "./entries";

/** A value that an operator, or a workload of someone else's, goes by. */
export function usedElsewhere(
  context: CheckContext,
  secret: KubeObject,
  used: Set<string>,
): UpgradeFinding | undefined {
  const { before = {}, after = {} } = entriesAround(context, secret);
  const isGenerated = (key: string) => keyMadeAnew(context, secret, key);
  const isRotated = (key: string) =>
    key in after && before[key] !== after[key] && (PASSWORD.test(key) || ENCRYPTS_DATA.test(key));
  const keys = Object.keys(before)
    .filter((key) => isGenerated(key) || isRotated(key))
    .filter((key) => !SALTED_HASH.test(after[key] ?? "") && !isOfCertificate(context, secret, `data.${key}`));
  if (!keys.length) return undefined;
  const isSeen = context.seesCluster();
  const isMadeAnew = keys.some(isGenerated);
  const users = ownersOf(activeWorkloads(context.outcomes.index))
    .filter((owner) => owner.metadata.namespace === secret.metadata.namespace)
    .filter((owner) => !context.pairOf(owner) && !context.outcomes.goes(owner))
    .filter((owner) =>
      givenTo(context, owner, "before").some(
        (given) =>
          keys.some((key) => sourceOf(given) === `${objectKey(secret)} data.${key}`) &&
          (isMadeAnew || (storesData(owner) && storeOfImage(given.container.image ?? ""))),
      ),
    );
  const isUnused = keys.some((key) => !used.has(`${objectKey(secret)} data.${key}`));
  const names = (object: KubeObject) =>
    JSON.stringify((object as Workload).spec ?? {}).includes(`"${secret.metadata.name}"`);
  const resources = present(context.pairs.map((pair) => pair.after)).filter((it) => isCustomResource(it) && names(it));
  const hurts = [...users, ...(isUnused ? resources : [])];
  if (!hurts.length && (isSeen || !isUnused)) return undefined;
  const isCertain = !keys.some((key) => isGenerated(key) === "perhaps");
  const who = hurts.length ? someOf(hurts.map(described)) : "whatever uses it";
  return {
    code: "secret-changed",
    risk: isCertain && users.some(storesData) ? "outage" : "unknown",
    object: secret,
    field: `data.${keys[0]}`,
    hurts,
    text: `${someOf(keys)} of ${described(secret)} ${isMadeAnew ? `${isCertain ? "is" : "may be"} made anew at each render` : "gets another value"}, and ${who} may go on with the old one.`,
    fix: remedyFor(isMadeAnew),
  };
}
