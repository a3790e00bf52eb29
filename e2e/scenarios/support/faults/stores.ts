import { APPROVALS } from "@/lib/holds/guard-records";
import { ATTEMPTS, DECISIONS, HOLDS, UPGRADE_HOLDS } from "@/lib/holds/records";
import { GUARDED } from "./rig";

/**
 * Where an admin's decisions are stored. `find` gives what was stored of one. `whyEnded` says why it can no longer be
 * carried out, if so, and `excuse` why the product may let that happen.
 */

export function gateStore({ client }, list) {
  return {
    async find({ name, reason }) {
      const all = name ? [await client.find(DECISIONS, { name })] : await client.list(DECISIONS);
      const spec = all.find((one) => one?.spec.reason === reason)?.spec;
      return spec && { verdict: spec.verdict, ...spec.items[0], sequence: spec.sequence };
    },
    async whyEnded({ id, stored: { sequence, episode } }) {
      const { status } = (await client.find(list === "upgrades" ? UPGRADE_HOLDS : HOLDS, { name: id })) ?? {};
      if (status?.lapsed >= sequence) return status.message ?? "it lapsed";
      return status?.episode > episode && "its hold began again";
    },
    excuse: ({ wasComplete }) => !wasComplete && "their plans had gaps",
  };
}

export function guardStore({ sandbox }, record, uid) {
  const { client } = sandbox.cluster(GUARDED);
  let name;
  async function events() {
    name ??= (await client.list(ATTEMPTS)).find(({ spec }) => spec.target.uid === uid).metadata.name;
    return (await client.get(ATTEMPTS, { name })).status.events;
  }
  return {
    async find({ id, reason }) {
      const event = (await events()).find(({ text }) => text === reason);
      return event && { id, verdict: { approved: "approve", blocked: "block" }[event.kind] };
    },
    async whyEnded({ reason }) {
      const all = await events();
      const since = all.slice(all.findIndex(({ text }) => text === reason));
      return since.find(({ kind }) => kind === "lapsed" || kind === "failed")?.text;
    },
    // Only the approver's dashboard sends the request again, and it does so once.
    excuse: ({ wasComplete, sentAt }) =>
      record.wasTroubled(["dashboards", "guards", GUARDED], sentAt)
        ? "a fault met the request that carries out an attempt"
        : !wasComplete && "their plans had gaps",
  };
}

/** Whether the guard still has an Approval of this decision. */
export async function hasApproval({ sandbox }, { reason }) {
  return (await sandbox.cluster(GUARDED).client.list(APPROVALS)).some(({ spec }) => spec.reason === reason);
}
