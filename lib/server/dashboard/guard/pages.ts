import { readPolicies } from "@/lib/admission/guard/admission";
import { recordAttempt } from "@/lib/admission/guard/attempts";
import { typesIn } from "@/lib/admission/guard/object-count";
import { policyOf } from "@/lib/admission/guard/policy";
import { uninstallingRecord, uninstallOf } from "@/lib/admission/guard/releases";
import { causeOf, pageIdOf } from "@/lib/analysis/pending/attempt-plans";
import { READING_LIFETIME_MS } from "@/lib/analysis/pending/settled";
import type { KubeContext } from "@/lib/base/shell";
import { policiesIn } from "@/lib/cluster/gate-records";
import type { Guards } from "@/lib/cluster/guards";
import { Readings } from "@/lib/cluster/readings";
import type { Source } from "@/lib/cluster/source";
import { workspaceOf } from "@/lib/fleet/workspaces";
import { halfUninstalled } from "@/lib/helm/unfinished";
import { attemptName, POLICIES, type StoredPolicy } from "@/lib/holds/guard-records";
import { ATTEMPTS, isOpen } from "@/lib/holds/records";
import { ignoring } from "@/lib/kube/errors";
import { labelledIn, termsIn } from "@/lib/policy/policies";
import { owner, type Permission, type Visitor } from "@/lib/policy/visitor";
import { HttpError } from "@/lib/server/http-error";
import {
  type CrdList,
  type GuardPolicyDeletion,
  type OnCluster,
  type Policies,
  PROTECTIONS,
} from "@/lib/server/views/guard";
import type { GateHealth } from "../gate-health";
import { listOf } from "../list";
import { gateCaveats } from "../policy/effect";
import { deletePolicy, savePolicy } from "../policy/save";
import { PAGE_WAIT_MS, waitBriefly } from "../wait-briefly";
import { GuardHealth, protectionOf, readReach, withCaveats } from "./coverage";
import { crdRows, previewOf } from "./crds";
import { draftIn, policyTexts, textOf } from "./policy";
import { reachOf } from "./rules";
import { unfinishedId, unfinishedRow } from "./unfinished";

/** A page that is opened anew gets a new reading, and an edit of a policy does not wait for one. */
const PAGE_READING_MS = 5_000;

const whyBarred = (visitor: Visitor, permission: Permission, cluster: string) =>
  visitor.may(permission, workspaceOf(cluster))
    ? undefined
    : `You lack the permission ${permission} in this workspace.`;

function demand(visitor: Visitor, permission: Permission, cluster: string) {
  const barred = whyBarred(visitor, permission, cluster);
  if (barred) throw new HttpError(403, barred);
}

interface Setup {
  source: Source;
  gate: GateHealth;
  /** Absent for a snapshot. */
  guards?: Guards;
  contexts?: ReadonlyMap<string, KubeContext>;
}

/** The API of the guard's pages. */
export class GuardPages {
  private readonly health: GuardHealth;
  private readonly readings: Readings;

  constructor(
    private readonly setup: Setup,
    onChange: () => void,
  ) {
    this.health = new GuardHealth(setup.source, setup.guards, onChange);
    this.readings = new Readings(setup.source, READING_LIFETIME_MS);
  }

  async coverage(query: URLSearchParams) {
    const { source, gate } = this.setup;
    const policies = policiesIn(source);
    const rows = () =>
      source
        .fleet()
        .clusterIds()
        .map((id) => {
          const caveats = gateCaveats(termsIn(policies, workspaceOf(id)), labelledIn(policies, id));
          const health = { gate: withCaveats(gate.current(), caveats), guard: this.health.of(id) };
          return { id, ...health, protection: protectionOf(health.gate, health.guard) };
        });
    rows();
    await waitBriefly([...this.health.awaited(), ...gate.awaited(0)]);
    const sorted = rows().sort(
      (a, b) => PROTECTIONS.indexOf(a.protection) - PROTECTIONS.indexOf(b.protection) || a.id.localeCompare(b.id),
    );
    return listOf(sorted, query, { words: ({ id }) => [id], filters: ["protection"] });
  }

  async crds(query: URLSearchParams): Promise<CrdList> {
    const cluster = this.clusterIn(query);
    const guarded = await this.guardedClusterOn(cluster, PAGE_READING_MS);
    const on = await this.onCluster(cluster);
    const list = listOf("unread" in guarded ? [] : crdRows(guarded, on.guard), query, {
      words: (row) => [row.id, row.kind, row.release],
      filters: ["state"],
    });
    return { ...list, ...on, unread: "unread" in guarded ? guarded.unread : undefined };
  }

  async policies(query: URLSearchParams, visitor = owner("")): Promise<Policies> {
    const cluster = this.clusterIn(query);
    const texts = policyTexts(await this.storedOn(cluster));
    const on = await this.onCluster(cluster);
    const readOnly = this.whyUnguarded(cluster) ?? whyBarred(visitor, "change-policy", cluster);
    return { ...on, policies: texts.map((text) => ({ ...text, readOnly: readOnly ?? text.readOnly })) };
  }

  async preview(body: unknown) {
    const { cluster, draft } = draftIn(body);
    this.requireCluster(cluster);
    const [guarded, guard] = await Promise.all([
      this.guardedClusterOn(cluster, READING_LIFETIME_MS, draft),
      this.guardOn(cluster),
    ]);
    if ("unread" in guarded) throw new HttpError(409, guarded.unread);
    const client = guarded.policy.rules.length > 0 && this.clientOf(cluster);
    return previewOf(guarded, guard, client ? await readReach(client, guarded.stored) : reachOf(guarded.stored, []));
  }

  async save(body: unknown, visitor = owner("")) {
    const { cluster, draft, revision, reason = "" } = draftIn(body);
    const client = this.clientToChangePolicy(cluster, visitor);
    const saved = await savePolicy(client, POLICIES, draft, { revision, reason, by: visitor.user });
    this.health.notePolicyChange(cluster);
    return textOf(saved);
  }

  async deletePolicy({ cluster, name, ...saving }: GuardPolicyDeletion, visitor = owner("")) {
    const client = this.clientToChangePolicy(cluster, visitor);
    await deletePolicy(client, POLICIES, { name }, { ...saving, by: visitor.user });
    this.health.notePolicyChange(cluster);
    return { name };
  }

  async unfinished(query: URLSearchParams, visitor = owner("")) {
    const fleet = this.setup.source.fleet();
    const list = listOf(this.stuckReleases(), query, {
      words: ({ cluster, release }) => [cluster, release.namespace, release.name],
      filters: [],
    });
    const notBefore = Date.now() - PAGE_WAIT_MS;
    const rows = list.rows.map(async ({ cluster, release }) => ({
      ...unfinishedRow(
        { fleet, cluster, context: this.setup.contexts?.get(cluster) },
        release,
        await this.readings.since(notBefore, cluster),
      ),
      canFinish:
        release.status === "uninstalling" && !this.whyUnguarded(cluster) && !whyBarred(visitor, "decide", cluster),
    }));
    return { ...list, rows: await Promise.all(rows) };
  }

  /** Deletes nothing. It puts the rest of an uninstall among the pending deletions, to be read and approved there. */
  async askToFinish(body: unknown, visitor = owner("")) {
    const { id } = (body ?? {}) as { id?: unknown };
    const stuck = this.stuckReleases().find(({ cluster, release }) => unfinishedId(cluster, release) === id);
    if (stuck) demand(visitor, "decide", stuck.cluster);
    const client = stuck && this.guardedClient(stuck.cluster);
    const record = stuck && client && (await uninstallingRecord(client, stuck.release));
    if (!client || !record) throw new HttpError(404, "This release is no longer being uninstalled.");
    const subject = uninstallOf(record);
    const reason = "It is half finished, and an admin asked to finish it";
    const earlier = await client.find(ATTEMPTS, { name: attemptName(subject) });
    if (!earlier || !isOpen(earlier)) await recordAttempt(client, subject, { reason, by: visitor.user });
    return { deletion: pageIdOf(causeOf(subject, reason), true) };
  }

  private stuckReleases() {
    const { source } = this.setup;
    return source
      .fleet()
      .clusterIds()
      .flatMap((cluster) =>
        (source.cluster(cluster).installed?.readable ?? [])
          .filter(halfUninstalled)
          .map((release) => ({ cluster, release })),
      );
  }

  private clusterIn(query: URLSearchParams) {
    const { source } = this.setup;
    const clusters = source.fleet().clusterIds().toSorted();
    const cluster =
      query.get("cluster") ||
      (clusters.find((id) => !this.whyUnguarded(id)) ??
        clusters.find((id) => source.cluster(id).state === "read") ??
        clusters[0]);
    this.requireCluster(cluster);
    return cluster;
  }

  private async onCluster(cluster: string): Promise<OnCluster> {
    const clusters = this.setup.source.fleet().clusterIds().toSorted();
    return { cluster, clusters, guard: await this.guardOn(cluster) };
  }

  private async guardOn(cluster: string) {
    this.health.of(cluster);
    await waitBriefly(this.health.awaited());
    return this.health.of(cluster);
  }

  private clientToChangePolicy(cluster: string, visitor: Visitor) {
    this.requireCluster(cluster);
    demand(visitor, "change-policy", cluster);
    return this.guardedClient(cluster);
  }

  private requireCluster(cluster: string | undefined): asserts cluster is string {
    if (
      !this.setup.source
        .fleet()
        .clusterIds()
        .includes(cluster ?? "")
    )
      throw new HttpError(404, "There is no such cluster.");
  }

  private clientOf(cluster: string) {
    const { source, guards } = this.setup;
    return source.cluster(cluster).state === "read" ? guards?.clientOf(cluster) : undefined;
  }

  private async storedOn(cluster: string) {
    const client = this.clientOf(cluster);
    if (!client) return [];
    const isAbsent = this.setup.guards?.registration(cluster)?.isRegistered === false;
    // Where there is no guard, Holdfast need not have been given the right to read policies.
    const stored = (await readPolicies(client).catch(isAbsent ? ignoring(403) : ignoring())) ?? [];
    this.health.notePolicies(cluster, stored);
    return stored;
  }

  private async guardedClusterOn(cluster: string, maxAgeMs: number, draft?: StoredPolicy) {
    const [index, stored] = await Promise.all([
      this.readings.since(Date.now() - maxAgeMs, cluster),
      this.storedOn(cluster),
    ]);
    if ("unread" in index) return index;
    const others = stored.filter(({ metadata }) => metadata.name !== draft?.metadata.name);
    const policy = policyOf(draft ? [draft, ...others] : others);
    const client = this.clientOf(cluster);
    if (!client && policy.rules.length) return { unread: "Rules can be previewed only on a live cluster." };
    return { index, policy, stored: policyOf(stored), types: client ? await typesIn(client, policy) : new Map() };
  }

  private whyUnguarded(cluster: string) {
    const { guards } = this.setup;
    if (!guards) return "A snapshot is read-only.";
    if (!this.clientOf(cluster)) return `Holdfast cannot reach ${cluster}.`;
    return guards.registration(cluster)?.isRegistered
      ? undefined
      : `Until the guard is installed on ${cluster}, Holdfast only reads there.`;
  }

  private guardedClient(cluster: string) {
    const client = this.clientOf(cluster);
    const problem = this.whyUnguarded(cluster);
    if (problem || !client) throw new HttpError(409, problem ?? "");
    return client;
  }
}
