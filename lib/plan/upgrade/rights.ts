import { isDeepStrictEqual } from "node:util";
import { counted, present, someOf, unique } from "@/lib/base/collections";
import { groupOf, type KubeObject } from "@/lib/kube/object";
import { objectKey } from "@/lib/kube/object-keys";
import { described } from "../object-outcomes";
import { ownersOf } from "../references/backends";
import { podSpecPath } from "../references/of-pods";
import { SERVICE_ACCOUNTS } from "../references/reference";
import {
  RBAC,
  type RbacState,
  type Right,
  type Role,
  rightsLacking,
  rightsOf,
  rightsTexts,
} from "../references/rights";
import { activeWorkloads, isWorkloadKind, podSpecOf } from "../workloads";
import type { CheckContext, UpgradeCheck, UpgradeFinding } from "./check";
import { objectOf } from "./pairs";
import { workloadsAmong } from "./successors";

/** Does each running program keep the rights that it had? */

interface Sides {
  before: KubeObject;
  after: KubeObject;
}

/** Without these a program only reports less, or they are of an API that Kubernetes has removed. */
const isDispensable = ({ resource, group }: Right) =>
  resource === "events" || resource === "podsecuritypolicies" || group === "extensions";

const accountOf = (workload: KubeObject) => ({
  namespace: workload.metadata.namespace,
  name: podSpecOf(workload).serviceAccountName || "default",
});

function hasToken(context: CheckContext, workload: KubeObject, side: keyof Sides) {
  const pod = podSpecOf(workload);
  const account = context.pairOf({ ...SERVICE_ACCOUNTS, metadata: accountOf(workload) })?.[side];
  const byAccount = (account as typeof SERVICE_ACCOUNTS.shape)?.automountServiceAccountToken;
  const isProjected = pod.volumes?.some((it) => it.projected?.sources?.some((source) => source.serviceAccountToken));
  return isProjected || (pod.automountServiceAccountToken ?? byAccount ?? true);
}

function causeOf(context: CheckContext, { before, after }: Sides, [{ binding, role }]: [Right]) {
  const { outcomes, pairOf } = context;
  const onPod = (field: string, why: string) => ({ object: after, field: `${podSpecPath(after)}.${field}`, why });
  if (!hasToken(context, after, "after")) return onPod("automountServiceAccountToken", "its pods get no token");
  if (accountOf(before).name !== accountOf(after).name)
    return onPod("serviceAccountName", `it runs as ${accountOf(after).name}`);
  const deleted = present([binding, role]).find((object) => outcomes.goes(object));
  if (deleted) return { object: deleted, why: `${described(deleted)} is deleted` };
  const pair = role && pairOf(role);
  const rulesOf = (side: Role | undefined) => side?.rules;
  const isNarrowed = pair && !isDeepStrictEqual(rulesOf(pair.before), rulesOf(pair.after));
  const object = isNarrowed || !pairOf(binding) ? (role ?? binding) : binding;
  return { object, field: object === role ? "rules" : "subjects", why: `${described(object)} changes` };
}

function lossOf(context: CheckContext, sides: Sides): UpgradeFinding | undefined {
  const { now, outcomes } = context;
  const { before, after } = sides;
  const had = hasToken(context, before, "before") ? rightsOf({ index: now, has: () => true }, accountOf(before)) : [];
  const later: RbacState = { index: outcomes.index, has: (object) => !outcomes.goes(object) };
  const has = hasToken(context, after, "after") ? rightsOf(later, accountOf(after)) : [];
  const lost = rightsLacking(had, has).filter((right) => !isDispensable(right));
  if (!lost.length) return undefined;
  const isSeen = context.seesCluster();
  const { why, ...cause } = causeOf(context, sides, lost as [Right]);
  // Makers trim a role when their program needs less. They do not take all of it from one that needs any.
  const losesWholeBinding = lost.some(({ binding }) => {
    const given = had.filter((right) => right.binding === binding && !isDispensable(right));
    return rightsLacking(given, has).length === rightsLacking(given, []).length;
  });
  return {
    ...cause,
    code: "rights-lost",
    risk: losesWholeBinding ? "outage" : "unknown",
    hurts: [after],
    text: `${described(after)} loses ${someOf(rightsTexts(lost))}, since ${why}.${losesWholeBinding ? "" : " Whether it still needs that is unknown."}${isSeen ? "" : " Bindings outside the release were not seen."}`,
    fix: "Keep the account's role and binding, unless the program's release notes say that it needs them no longer.",
  };
}

/** Rights that are given outside the release stay with the old account. */
function leavesUnseenRights(context: CheckContext, { before, after }: Sides): UpgradeFinding | undefined {
  const [old, current] = [accountOf(before), accountOf(after)];
  const losesToken = !hasToken(context, after, "after");
  if ((old.name === current.name && !losesToken) || !hasToken(context, before, "before") || context.seesCluster())
    return undefined;
  return {
    code: "rights-lost",
    risk: "unknown",
    object: after,
    field: `${podSpecPath(after)}.${losesToken ? "automountServiceAccountToken" : "serviceAccountName"}`,
    text: `${described(after)} no longer ${losesToken ? "gets a token of" : "runs as"} the account ${old.name}. What others have granted to ${old.name} could not be looked for.`,
    fix: `See that no binding outside the release names ${old.name}.`,
  };
}

const isRbac = ({ apiVersion }: KubeObject) => groupOf(apiVersion) === groupOf(RBAC);
const grantsOf = (object: KubeObject | undefined) => ({
  ...object,
  metadata: object?.kind === "ClusterRole" && aggregatedBy(object),
});
const aggregatedBy = ({ metadata }: KubeObject) =>
  Object.keys(metadata.labels ?? {}).filter((key) => key.includes("aggregate"));

/** The roles and bindings that may give less afterwards. */
export const changedRbac = ({ continued, outcomes }: CheckContext) => [
  ...continued.filter(({ before, after }) => isRbac(after) && !isDeepStrictEqual(grantsOf(before), grantsOf(after))),
  ...[...outcomes.gone].filter(isRbac),
];

export const checkRights: UpgradeCheck = (context) => {
  const { outcomes, pairs, pairOf, continued } = context;
  const touchesRbac = pairs.some((pair) => isRbac(objectOf(pair)));
  const others = ownersOf(changedRbac(context).length ? activeWorkloads(outcomes.index) : [])
    .filter((owner) => isWorkloadKind(owner) && !pairOf(owner)?.after && !outcomes.goes(owner))
    .map((owner) => ({ before: owner, after: owner }));
  const own = workloadsAmong(continued).filter(({ after }) => after.kind !== "Job");
  const findings = present(
    [...own, ...others].map((sides) => lossOf(context, sides) ?? leavesUnseenRights(context, sides)),
  );
  if (findings.length || !touchesRbac || !own.length) return findings;
  const accounts = unique(own.map(({ after }) => objectKey({ ...SERVICE_ACCOUNTS, metadata: accountOf(after) })));
  return [{ checked: `${counted(accounts.length, "service account")}: no running program loses a right.` }];
};
