import {
  COPY_LABEL,
  contentCopyName,
  contentCopyOf,
  isCopyOf,
  isGatesCopy,
  OPTIONS_COPY,
  optionsCopyIn,
  optionsIn,
  optionsKeyOf,
  packedOptions,
} from "@/lib/analysis/upgrade/applied-copies";
import { fleetsOptions, givenIdOf } from "@/lib/analysis/upgrade/applied-version";
import { present, unique } from "@/lib/base/collections";
import type { Source } from "@/lib/cluster/source";
import { CONTENTS, type DeploymentOptions, LABEL } from "@/lib/fleet/types";
import type { KubeClient } from "@/lib/kube/client";
import { ignoring, KubeError } from "@/lib/kube/errors";
import type { Secret } from "@/lib/kube/object";
import { NAMESPACES, SECRETS } from "@/lib/kube/resources";
import type { NeededVersion } from "./needs";

const listContents = (client: KubeClient) => client.list(CONTENTS, { labelSelector: COPY_LABEL, metadataOnly: true });

const hasNoValues = ({ helm }: DeploymentOptions) =>
  !Object.keys(helm?.values ?? {}).length && !helm?.valuesFrom?.length;

/** Writes and deletes the gate's copies. Steps on one object take turns, so that no deletion overtakes a new need. */
export class CopyStore {
  /** The names of the copies of Contents that are known to exist. `true` once they are known to be right. */
  private readonly contents = new Map<string, boolean>();
  private readonly turns = new Map<string, Promise<unknown>>();

  constructor(
    private readonly client: KubeClient,
    private readonly source: Source,
  ) {}

  /** For versions on one cluster. Says whether all could be copied: Fleet may not have written one yet, or have removed it. */
  async copy(versions: NeededVersion[]) {
    const namespace = versions[0]?.deployment.metadata.namespace;
    if (!namespace) return true;
    const contents = unique(present(versions.map(({ content }) => content)));
    const copied = await Promise.all([
      this.inTurn(namespace, () => this.copyOptions(namespace, versions)),
      ...contents.map((name) => this.inTurn(contentCopyName(name), () => this.copyContent(name))),
    ]);
    return !copied.includes(false);
  }

  /** `needed` is asked at the last moment. */
  pruneOptions(namespace: string, needed: () => Set<string>) {
    return this.inTurn(namespace, async () => {
      const secret = await this.client.find(SECRETS, { namespace, name: OPTIONS_COPY });
      if (!isGatesCopy(secret)) return;
      const [keys, wanted] = [Object.keys(secret.data ?? {}), needed()];
      const data = Object.fromEntries(keys.filter((key) => !wanted.has(key)).map((key) => [key, null]));
      if (keys.every((key) => key in data)) await this.client.delete(SECRETS, secret.metadata).catch(ignoring(404));
      else if (Object.keys(data).length) await this.client.patch(SECRETS, secret.metadata, { data });
    });
  }

  async pruneContents(needed: () => Set<string>) {
    const wanted = this.contents.size ? needed() : new Set();
    for (const name of [...this.contents.keys()].filter((known) => !wanted.has(known))) {
      await this.inTurn(name, async () => {
        if (needed().has(name)) return;
        await this.client.delete(CONTENTS, { name }).catch(ignoring(404));
        this.contents.delete(name);
      });
    }
  }

  /** Learns which copies of Contents exist. Says whether one that did has gone: Fleet before v0.10 deletes them. */
  async relist() {
    const known = [...this.contents.keys()];
    const listed = new Set((await listContents(this.client)).map(({ metadata }) => metadata.name));
    const gone = known.filter((name) => !listed.has(name) && this.contents.delete(name));
    for (const name of listed) if (!this.contents.has(name)) this.contents.set(name, false);
    return gone.length > 0;
  }

  private async copyContent(name: string) {
    const { client, contents } = this;
    const address = { name: contentCopyName(name) };
    if (contents.get(address.name)) return true;
    const [original, copy] = await Promise.all([client.find(CONTENTS, { name }), client.find(CONTENTS, address)]);
    if (!copy || !isCopyOf(name, copy)) {
      if (!original) return false;
      if (copy) await client.delete(CONTENTS, address).catch(ignoring(404));
      await client.create(CONTENTS, contentCopyOf(original));
    }
    contents.set(address.name, true);
    return true;
  }

  private async copyOptions(namespace: string, versions: NeededVersion[]) {
    const found = await this.client.find(SECRETS, { namespace, name: OPTIONS_COPY });
    const stored = isGatesCopy(found) ? found : undefined;
    const all = optionsCopyIn(namespace, { ...stored?.data });
    const data: Record<string, string> = {};
    for (const version of versions.filter(({ key, isNext }) => isNext || !stored?.data?.[key])) {
      const options = await this.optionsOf(version, all);
      const packed = options && packedOptions(options);
      if (packed && packed !== stored?.data?.[version.key]) data[version.key] = packed;
      Object.assign(all.data ?? {}, data);
    }
    const hasAll = versions.every(({ key }) => all.data?.[key]);
    if (!Object.keys(data).length) return hasAll;
    // The label must not come to vouch for what someone else wrote.
    if (found && !stored) await this.client.delete(SECRETS, found.metadata).catch(ignoring(404));
    // RBAC can limit an apply to a name, and cannot limit a create.
    await (stored ? this.client.patch(SECRETS, stored.metadata, { data }) : this.client.apply(SECRETS, all));
    return hasAll;
  }

  /** Given no values at all, Helm reuses those of the release before. */
  private async optionsOf({ deployment, id }: NeededVersion, copies: Secret) {
    const options = await fleetsOptions(this.source, deployment, id).catch((error) =>
      error instanceof KubeError ? Promise.reject(error) : undefined,
    );
    if (!options || !hasNoValues(options)) return options;
    const earlier = [givenIdOf(deployment), deployment.status?.appliedDeploymentID ?? ""];
    const [before] = present(earlier.map((other) => optionsIn(copies, optionsKeyOf(deployment, other))));
    if (!before || !deployment.status?.release || id === deployment.status.appliedDeploymentID) return options;
    const { values, valuesFrom } = before.helm ?? {};
    return { ...options, helm: { ...options.helm, values, valuesFrom } };
  }

  private inTurn<T>(key: string, step: () => Promise<T>) {
    const result = (this.turns.get(key) ?? Promise.resolve()).then(step);
    const turn: Promise<unknown> = result
      .catch(() => {})
      .then(() => this.turns.get(key) === turn && this.turns.delete(key));
    this.turns.set(key, turn);
    return result;
  }
}

/** An account that was set up for a gate with no copies may not, and then there are none. */
export async function removeCopies(client: KubeClient) {
  const skipping = ignoring(403, 404);
  for (const { metadata } of (await listContents(client).catch(skipping)) ?? [])
    await client.delete(CONTENTS, metadata).catch(skipping);
  for (const { metadata } of await client.list(NAMESPACES, { labelSelector: LABEL.managed }))
    await client.delete(SECRETS, { namespace: metadata.name, name: OPTIONS_COPY }).catch(skipping);
}
