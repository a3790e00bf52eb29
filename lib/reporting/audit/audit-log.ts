import type { KubeClient } from "@/lib/kube/client";
import { hasStatus, ignoring } from "@/lib/kube/errors";
import { AUDIT_ENTRIES, type Entry, entryName } from "./records";

const PAGE_SIZE = 100;

/** The stored entries, each reduced to what its reader needs. They are numbered and never change, so it needs no watch. */
export class AuditLog<Kept> {
  /** By sequence number, oldest first. */
  readonly entries = new Map<number, Kept>();
  private last = 0;

  private constructor(
    private readonly client: KubeClient,
    private readonly keep: (entry: Entry) => Kept,
  ) {}

  /** Fails with 404 until the gate is installed. */
  static async open<Kept>(client: KubeClient, keep: (entry: Entry) => Kept) {
    const auditLog = new AuditLog(client, keep);
    for await (const { items } of client.pages(AUDIT_ENTRIES, { limit: PAGE_SIZE }))
      for (const { metadata, spec } of items) if (metadata.name === entryName(spec.sequence)) auditLog.add(spec);
    return auditLog;
  }

  async read(sequence: number) {
    return (await this.client.find(AUDIT_ENTRIES, { name: entryName(sequence) }))?.spec;
  }

  async catchUp() {
    for (;;) {
      const sequence = this.last + 1;
      const entry = await this.read(sequence);
      if (!entry) return;
      this.add({ ...entry, sequence });
    }
  }

  /** Gives nothing when another gate took the number. Its entries are then read, and may already tell the same. */
  async append(numbered: (sequence: number) => Entry) {
    const spec = numbered(this.last + 1);
    const { apiVersion, kind } = AUDIT_ENTRIES;
    try {
      await this.client.create(AUDIT_ENTRIES, { apiVersion, kind, metadata: { name: entryName(spec.sequence) }, spec });
    } catch (error) {
      if (!hasStatus(error, 409)) throw error;
      return void (await this.catchUp());
    }
    this.add(spec);
    return spec;
  }

  async remove(sequence: number) {
    await this.client.delete(AUDIT_ENTRIES, { name: entryName(sequence) }).catch(ignoring(404));
    this.entries.delete(sequence);
  }

  private add(entry: Entry) {
    this.entries.set(entry.sequence, this.keep(entry));
    this.last = Math.max(this.last, entry.sequence);
  }
}
