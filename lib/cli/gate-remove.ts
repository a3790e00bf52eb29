import { removeGate } from "@/lib/admission/gate/install";
import { GATED_LABEL, LIFT_COMMAND } from "@/lib/admission/gate/manifests";
import { probeGate } from "@/lib/admission/gate/probe";
import { type Remains, readFleet, readRecords } from "@/lib/admission/gate/removal/clean-up";
import {
  type Consent,
  decidedOf,
  type Leftover,
  type LeftoverReason,
  leftoversIn,
} from "@/lib/admission/gate/removal/leftovers";
import { counted, groupBy, present } from "@/lib/base/collections";
import { InputError } from "@/lib/base/errors";
import type { Fleet } from "@/lib/fleet/fleet";
import { heldUpgrade } from "@/lib/fleet/progress";
import { isTargeted } from "@/lib/fleet/targeting";
import { BUNDLE_DEPLOYMENTS } from "@/lib/fleet/types";
import { heldObject, openHoldsByUid, type Records } from "@/lib/holds/lookups";
import { type Hold, isOpen, kindOf } from "@/lib/holds/records";
import { GATE_NAME } from "@/lib/holds/webhook-names";
import { connect } from "@/lib/kube/kubeconfig";
import { addressText, idOf } from "@/lib/kube/object";
import { VALIDATING_WEBHOOKS } from "@/lib/kube/resources";
import { defineCommand, type Flags, switchFlag } from "./command";
import { aimedAt } from "./options";
import { confirmed, print } from "./run";
import { unrecorded } from "./webhook";
import { mayNotRemove, pointsLeft, REMOVE_OPTIONS } from "./webhook-install";

const OPTIONS = {
  ...REMOVE_OPTIONS,
  "delete-orphans": switchFlag(
    "Also delete the held deployments whose Bundle is gone, which uninstalls their releases",
  ),
};

const DELETE_ONE = "kubectl delete bundledeployment --namespace NAMESPACE NAME";

const whyItRemains = (there: string): Record<LeftoverReason, string> => ({
  orphan: `These stay paused, and their releases installed. Their Bundles are gone, and Fleet does not ask again to delete them.
Do not unpause one: it could deploy its old chart over a release that has taken its place.
To have Fleet manage a release again, put its bundle back in git.
To uninstall all that are not blocked or being kept, with no recovery point: holdfast gate remove --delete-orphans ${there}
To delete one, which uninstalls its release unless its keep was deployed: ${DELETE_ONE} ${there}`,
  "hand-written": `These stay paused. Someone asked to delete them, and they belong to no Bundle, so Fleet never writes them again.
Delete them, or set spec.paused to false.`,
  untargeted: `These are still there, but no Bundle targets them. Fleet deletes them, and uninstalls their releases, when it next reconciles.
To prevent that, make their Bundles target the clusters again now.`,
  unwritten: `Fleet has not yet given these their staged versions. Its controller is down or busy, the Bundle has an error, or the
rolloutStrategy keeps them back. Once Fleet has written them, run this command again to take the gate's annotations off.`,
  "fleet-paused": `These get their staged versions once you unpause their cluster or Bundle. Until then they have no deploymentID of Fleet's.
Afterwards, run this command again to take the gate's annotations off.`,
  "spared-namespace": "A keep that was under way may have turned off deleteNamespace on these. It stays off.",
  marks:
    "These still have a label or an annotation of holdfast.internal, which has no effect. Run this command again to take it off.",
});

function lineOf(fleet: Fleet, { object, decided, failure }: Leftover & { failure?: string }) {
  const where = object.kind === BUNDLE_DEPLOYMENTS.kind ? ` on ${fleet.clusterIdOf(object)}` : "";
  return `  ${object.kind} ${idOf(object)}${where}${decided ? ` (${decided})` : ""}${failure ? `: ${failure}` : ""}`;
}

function remainsText({ fleet, leftovers, copies }: Remains, there: string) {
  const parts = [...groupBy(leftovers, ({ reason }) => reason)].map(([reason, some]) => [
    whyItRemains(there)[reason],
    ...some.map((leftover) => lineOf(fleet, leftover)),
  ]);
  if (copies.length)
    parts.push([
      "These copies of the gate's could not be deleted. Fleet does not use them.",
      ...copies.map((copy) => `  ${copy}`),
    ]);
  if (!parts.length) return "The gate is removed. Nothing is being held, and Fleet's objects have no mark of the gate.";
  return [
    "The gate is removed, but not everything is as it would be without it.",
    ...parts.map((lines) => lines.join("\n")),
  ].join("\n\n");
}

function holdLine(hold: Hold, records: Records) {
  const { plans, cause } = hold.status;
  const { target } = hold.spec;
  const what = plans?.titles.length
    ? `${plans.titles.join(", ")} on ${plans.clusters.join(", ")} [${plans.risk}]`
    : `${target.kind} ${addressText(target)}`;
  const decided = decidedOf(hold, records, Date.now());
  return `  ${what}${decided ? ` (${decided})` : ""}${cause ? `: ${cause.text}` : ""}`;
}

/** Fixed before the question, so that only what was listed is deleted. With no hold, nobody saw Fleet ask for that. */
function heldOrphans(fleet: Fleet, records: Records) {
  const orphans = leftoversIn(fleet, records, { isLast: false }, Date.now()).filter(
    ({ reason }) => reason === "orphan",
  );
  const held = openHoldsByUid(records.holds);
  return new Set(orphans.map(({ object }) => object.metadata.uid ?? "").filter((uid) => held.has(uid)));
}

/** A gate that is down or lifted leaves open the holds that are over. */
function isStillHeld(fleet: Fleet, hold: Hold) {
  const object = isOpen(hold) && heldObject(fleet, hold);
  if (!object) return false;
  if (kindOf(hold) === "upgrade") return Boolean(heldUpgrade(object));
  return kindOf(hold) === "request" || !isTargeted(fleet, object);
}

/** Says what becomes of each hold. */
function preview(fleet: Fleet, records: Records, orphansToDelete: Consent["orphansToDelete"]) {
  const open = (holds: Hold[]) => holds.filter((hold) => isStillHeld(fleet, hold));
  const leftovers = leftoversIn(fleet, records, { orphansToDelete, isLast: false }, Date.now());
  const forgotten = leftovers.filter(({ reason }) => reason === "orphan" || reason === "hand-written");
  const fates = new Map(
    forgotten.map(({ object, remedy }) => [object.metadata.uid, remedy?.do === "delete" ? "goes" : "stays"]),
  );
  const deletions = groupBy(open(records.holds), ({ spec }) => fates.get(spec.target.uid));
  const upgrades = open(records.upgrades);
  const listing = (heading: (count: number) => string, holds: Hold[] = []) =>
    holds.length > 0 && [heading(holds.length), ...holds.map((hold) => holdLine(hold, records))].join("\n");
  const lists = present([
    listing(
      (count) => `Fleet may then carry out ${counted(count, "held deletion")} at any moment:`,
      deletions.get(undefined),
    ),
    listing((count) => `Fleet may then carry out ${counted(count, "held upgrade")} at any moment:`, upgrades),
    listing(
      (count) => `This leaves ${counted(count, "held deployment")} paused, which Fleet no longer tries to delete:`,
      deletions.get("stays"),
    ),
    listing(
      (count) =>
        `This deletes ${counted(count, "held deployment")}, and Fleet uninstalls each release with no recovery point:`,
      deletions.get("goes"),
    ),
  ]);
  return { lists, deletes: deletions.has("goes") };
}

function whyNotRemoved({ isDown, isHolding }: { isDown: boolean; isHolding: boolean }, there: string) {
  return isHolding
    ? `The gate was not removed. ${isDown ? "Start it" : "Decide these holds"} first. To release what it holds, pass --yes or lift the gate: ${LIFT_COMMAND} ${there}`
    : "Nothing was changed. To delete these deployments, pass --yes.";
}

async function remove(values: Flags<typeof OPTIONS>) {
  const { client, context, named } = connect(values);
  const there = aimedAt(named);
  if (values["if-allowed"] && (await mayNotRemove(client, GATE_NAME))) return 0;
  const [fleet, records] = await Promise.all([readFleet(client), readRecords(client)]);
  if (values["delete-orphans"] && records.areDecisionsUnread)
    throw new InputError(
      "--delete-orphans leaves what is blocked, so it needs the right to list decisions.holdfast.internal.",
    );
  const orphansToDelete = values["delete-orphans"] ? heldOrphans(fleet, records) : undefined;
  const { lists, deletes } = preview(fleet, records, orphansToDelete);
  const heading = `On ${context} (${client.server}), this removes ValidatingWebhookConfiguration ${GATE_NAME}, the MutatingWebhookConfiguration of that name, the label ${GATED_LABEL}, the gate's other marks and its copies. The history stays.`;
  print([heading, ...lists].join("\n"));
  // Once it is lifted, nothing is held any more.
  const isRegistered = Boolean(await client.find(VALIDATING_WEBHOOKS, { name: GATE_NAME }));
  const isDown = isRegistered && (await probeGate(client, GATE_NAME)).state !== "up";
  if (isDown) print(unrecorded("gate"));
  if (values["dry-run"]) return 0;
  const isHolding = isDown || (isRegistered && lists.length > 0);
  const mustAsk = isHolding || deletes;
  const isConfirmed = values.yes || (mustAsk && (await confirmed('Type "yes" to go on all the same: ')));
  if (mustAsk && !isConfirmed) throw new InputError(whyNotRemoved({ isDown, isHolding }, there));
  const remains = await removeGate(client, { fleetMayDelete: isConfirmed, orphansToDelete });
  print(`${remainsText(remains, there)}\n\n${pointsLeft("guard", there)}`);
  return 0;
}

export const removeCommand = defineCommand({
  name: "remove",
  summary: "Unregister the gate, hand what was held back to Fleet, and list what remains",
  flags: OPTIONS,
  run: remove,
});
