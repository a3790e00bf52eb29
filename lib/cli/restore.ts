import { readPolicies } from "@/lib/admission/guard/admission";
import { policyOf } from "@/lib/admission/guard/policy";
import { askToEnd, endIfDue, extendPoint, type Signature } from "@/lib/admission/recovery/end";
import { readRestorePlan, startRestore } from "@/lib/admission/recovery/restore";
import { present } from "@/lib/base/collections";
import { InputError } from "@/lib/base/errors";
import { openLive } from "@/lib/cluster/open";
import { RecoveryPoints, type SeenPoint } from "@/lib/cluster/recovery-points";
import { BUNDLE_DEPLOYMENTS } from "@/lib/fleet/types";
import { canBeRestored, isDueToEnd, RECOVERY_POINTS } from "@/lib/holds/recovery-points";
import type { KubeClient } from "@/lib/kube/client";
import { ignoring } from "@/lib/kube/errors";
import { whoAmI } from "@/lib/kube/identity";
import { type Connection, connect } from "@/lib/kube/kubeconfig";
import { resourceName } from "@/lib/kube/object";
import { CRDS } from "@/lib/kube/resources";
import type { Unread } from "@/lib/plan/types";
import { DEFAULT_TERMS, LONGEST_RECOVERY_DAYS } from "@/lib/policy/terms";
import { pointRow, pointRows, restorePlanView } from "@/lib/server/dashboard/recovery/rows";
import { LONGEST_REASON } from "@/lib/server/views/constants";
import { defineCommand, type Flags, switchFlag, valueFlag } from "./command";
import { choiceOf, LIVE_OPTIONS } from "./options";
import { pointsText, restorePlanText } from "./restore-text";
import { confirmed, parseWhole, print } from "./run";
import { CONFIRM_OPTIONS } from "./webhook-install";

const OPTIONS = {
  ...LIVE_OPTIONS,
  ...CONFIRM_OPTIONS,
  json: switchFlag("Print JSON"),
  reason: { ...valueFlag("Why, for the audit log"), default: "Done at the command line" },
  swap: switchFlag("Also replace a claim or a Secret that has been made anew. What it replaces gets a recovery point"),
  extend: valueFlag("Do not restore the point, but keep it for this many days more"),
  end: switchFlag("Do not restore the point, but end it now, which deletes the volumes that it keeps"),
};

type Values = Flags<typeof OPTIONS>;

interface Reached {
  points: (SeenPoint & { client: KubeClient })[];
  unread: Unread[];
  close(): void;
}

/** On Fleet's management cluster, those of every cluster that has a route. On any other, its own. */
async function reach(values: Values, { client, context }: Connection): Promise<Reached> {
  if (!(await client.find(CRDS, { name: resourceName(BUNDLE_DEPLOYMENTS) }))) {
    const points = (await client.list(RECOVERY_POINTS).catch(ignoring(404))) ?? [];
    return { points: points.map((point) => ({ cluster: context, point, client })), unread: [], close() {} };
  }
  const { source } = await openLive(choiceOf(values), []);
  await source.connected();
  const watched = new RecoveryPoints(source);
  await watched.settled();
  const unrouted = source
    .fleet()
    .clusterIds()
    .filter((cluster) => !watched.clientOf(cluster))
    .map((cluster) => ({ cluster, reason: source.cluster(cluster).problem ?? "It cannot be reached" }));
  const points = watched.all().map((seen) => ({ ...seen, client: watched.clientOf(seen.cluster) as KubeClient }));
  const unread = [...watched.problems(), ...unrouted];
  watched.close();
  return { points, unread, close: () => source.close() };
}

async function demandConsent({ yes }: Values, action: string) {
  if (!yes && !(await confirmed(`Type "yes" to ${action}: `)))
    throw new InputError("Nothing was changed. To go on without being asked, pass --yes.");
}

const report = ({ json }: Values, answer: object, text: string) =>
  json ? console.log(JSON.stringify(answer, null, 2)) : print(text);

async function restorePoint(values: Values, seen: Reached["points"][number], signature: Signature) {
  const { client, point } = seen;
  const plan = await readRestorePlan(client, point.metadata.name);
  const view = restorePlanView(plan);
  const { afterwards } = point.spec;
  if (!values.json) print(restorePlanText(pointRow(seen), view));
  if (values["dry-run"]) {
    report(values, { ...pointRow(seen), plan: view, afterwards }, `\n${view.obstacle ?? afterwards}`);
    return 0;
  }
  if (plan.obstacle) throw new InputError(plan.obstacle);
  await demandConsent(values, `restore ${point.spec.title}`);
  // The question may have been open for long.
  const current = values.yes ? plan : await readRestorePlan(client, point.metadata.name);
  if (current.revision !== plan.revision)
    throw new InputError("The cluster has changed since the plan was shown. Run it again.");
  const swapKeptDays = values.swap
    ? policyOf(await readPolicies(client)).recoveryDays || DEFAULT_TERMS.recoveryDays
    : undefined;
  const after = await (await startRestore(client, current, { ...signature, swapKeptDays })).finished;
  const isRestored = after.status.phase === "Restored";
  const message = after.status.events.at(-1)?.text;
  const advice = isRestored ? afterwards : view.counts.swap && !values.swap && "To swap, run this again with --swap.";
  report(
    values,
    { ...pointRow({ ...seen, point: after }), plan: view, message, afterwards },
    present(["", `${message}.`, advice || ""]).join("\n"),
  );
  return isRestored ? 0 : 1;
}

async function extendOrEnd(values: Values, seen: Reached["points"][number], signature: Signature) {
  const { client, point } = seen;
  const { name } = point.metadata;
  const days = values.extend === undefined ? 0 : parseWhole("--extend", values.extend, 1, LONGEST_RECOVERY_DAYS);
  if (values["dry-run"]) {
    report(values, pointRow(seen), pointsText([pointRow(seen)], []));
    return 0;
  }
  if (days) await extendPoint(client, name, days, signature);
  else {
    await demandConsent(values, `end the recovery point of ${point.spec.title}, and delete its data for good`);
    // An earlier end may have been interrupted, and a gate or a guard may finish it first.
    const ending = canBeRestored(point) ? await askToEnd(client, name, signature) : point;
    await endIfDue(client, ending).catch(ignoring(409));
  }
  const row = pointRow({ ...seen, point: await client.get(RECOVERY_POINTS, { name }) });
  report(values, row, days ? `It now ends at ${row.expires}.` : `It is ${row.phase.toLowerCase()}.`);
  return 0;
}

async function run({ id, ...values }: Values & { id?: string }) {
  const actions = [values.swap, values.extend !== undefined, values.end].filter(Boolean).length;
  if (actions > 1) throw new InputError("Give only one of --swap, --extend and --end.");
  if (actions && id === undefined) throw new InputError("Name a recovery point. To list them, run: holdfast restore");
  const reason = values.reason.trim();
  if (!reason || reason.length > LONGEST_REASON)
    throw new InputError(`--reason takes from 1 to ${LONGEST_REASON} characters.`);
  const connection = connect(values);
  const { points, unread, close } = await reach(values, connection);
  try {
    if (id === undefined) {
      const rows = pointRows(points.filter(({ point }) => canBeRestored(point) || isDueToEnd(point, Date.now())));
      report(values, { points: rows, unread }, pointsText(rows, unread));
      return 0;
    }
    const seen = points.find(({ point }) => point.metadata.name === id);
    const elsewhere = unread.length ? " For a cluster with no route, pass its --context." : "";
    if (!seen) throw new InputError(`There is no recovery point ${id} on the clusters that were read.${elsewhere}`);
    const act = values.end || values.extend !== undefined ? extendOrEnd : restorePoint;
    return await act(values, seen, { by: await whoAmI(connection), reason });
  } finally {
    close();
  }
}

export const restore = defineCommand({
  name: "restore",
  summary: "List the recovery points, or undo a deletion from one",
  optional: { id: "The recovery point to restore. Without it, they are listed" },
  flags: OPTIONS,
  details: "Exit status: 0 done, 1 not all could be restored, 2 nothing was done.",
  run,
});
