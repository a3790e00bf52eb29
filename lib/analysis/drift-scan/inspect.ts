import { setImmediate as yieldToRequests } from "node:timers/promises";
import { present, unique } from "@/lib/base/collections";
import type { Seen } from "@/lib/cluster/deployed/deployed-watch";
import type { ObjectReader } from "@/lib/cluster/object-reader";
import type { Declared, DriftBaseline } from "@/lib/drift/release/baseline";
import { judgeUndeclared } from "@/lib/drift/release/extra";
import { type DeployedObjectPair, refOf, reportedRef, reportKey, rulingOf } from "@/lib/drift/release/finding";
import { assessDeclared, type ReleaseAssessment } from "@/lib/drift/release/judge";
import type { ObjectId } from "@/lib/drift/types";
import { HASH_LABEL, type ModifiedResource } from "@/lib/fleet/types";
import { KubeError } from "@/lib/kube/errors";
import type { Kind, KubeObject } from "@/lib/kube/object";
import { kindKey, objectKey, refKey } from "@/lib/kube/object-keys";
import { valueAt } from "@/lib/kube/pointer";
import { AUTOSCALERS } from "@/lib/kube/resources";

export interface Inspected extends ReleaseAssessment {
  ref: ObjectId;
  isHook: boolean;
  /** Whether it could be told if the object exists. */
  isSeen: boolean;
  report?: ModifiedResource;
  /** Whether its replicas were judged by the cluster's autoscalers. */
  isScaled?: boolean;
  lacksSchema?: boolean;
}

/** Some objects, by `refKey`. */
export type Refs = ReadonlyMap<string, ObjectId>;

const replicasOf = (object: KubeObject) => valueAt(object, "/spec/replicas");

/** Reads the objects of one release and has them judged. What it gives is not masked. */
export class Inspection {
  private readonly reports: Map<string, ModifiedResource>;
  private readonly listed: Set<string>;
  private readonly namespace: string;

  constructor(
    private readonly reader: ObjectReader,
    private readonly subject: DeployedObjectPair,
    private readonly baseline: DriftBaseline,
  ) {
    const { deployment } = subject;
    this.reports = new Map((deployment.status?.modifiedStatus ?? []).map((report) => [reportKey(report), report]));
    this.listed = new Set((deployment.status?.resources ?? []).map(reportKey));
    this.namespace = baseline.record.namespace ?? "default";
  }

  /** With `only`, nothing else is read. */
  async all(only?: Refs): Promise<Inspected[]> {
    const declared: Inspected[] = [];
    for (const one of this.baseline.declared)
      if (!only || this.keysOf(one.object).some((key) => only.has(key))) declared.push(await this.declared(one));
    return [...declared, ...(await this.undeclared(new Set(declared.map(({ ref }) => refKey(ref))), only))];
  }

  /** What must be watched to know when these have changed. */
  async seen(inspected: Inspected[], isWhole: boolean): Promise<Seen> {
    const { reader } = this;
    const types = [...(isWhole ? this.kindsOfOrphans().values() : []), ...inspected.map(({ ref }) => ref)];
    const kinds: Seen["kinds"] = [];
    for (const { apiVersion, kind } of new Map(types.map((type) => [kindKey(type), type])).values()) {
      const type = { apiVersion, kind };
      // Where discovery fails, the kind's objects are unknown, and that has the check made again.
      await reader.served?.(type).then(
        (served) => kinds.push({ type, served }),
        () => {},
      );
    }
    const type = inspected.some(({ isScaled }) => isScaled) && (await reader.served?.(AUTOSCALERS).catch(() => {}));
    return {
      isWhole,
      marks: unique(present(this.marks())),
      kinds,
      objects: inspected.filter(({ isSeen }) => isSeen),
      autoscalers: type ? { type, all: await reader.autoscalers() } : undefined,
    };
  }

  async declared(declared: Declared): Promise<Inspected> {
    const { reader, listed } = this;
    const { object, isHook } = declared;
    const lookedUp = await reader.look(object, {
      name: object.metadata.name,
      namespace: object.metadata.namespace || this.namespace,
    });
    const ref = { ...refOf(object), namespace: lookedUp.namespace };
    const report = this.reports.get(refKey(ref));
    const replicas = lookedUp.live && replicasOf(lookedUp.live);
    const isScaled =
      typeof replicas === "number" && [object, ...(declared.attempted ?? [])].some((it) => replicasOf(it) !== replicas);
    const [schema, autoscalers] = await Promise.all([
      lookedUp.live && reader.schema(object),
      isScaled ? reader.autoscalers() : undefined,
    ]);
    await yieldToRequests();
    const isUnlisted = !isHook && listed.size > 0 && !listed.has(refKey(ref));
    const assessment = assessDeclared({
      ...declared,
      ...lookedUp,
      ...rulingOf(this.subject),
      schema,
      autoscalers,
      report,
      isUnlisted,
    });
    return {
      ...assessment,
      ref,
      isHook,
      isSeen: !lookedUp.doubt || assessment.judgements[0]?.state !== "unknown",
      report,
      isScaled,
      lacksSchema: lookedUp.live && !schema,
    };
  }

  private known() {
    const { declared, earlier } = this.baseline;
    return [...earlier, ...declared.filter(({ isHook }) => !isHook).map(({ object }) => object)];
  }

  private marks() {
    return this.known().map(({ metadata }) => metadata.labels?.[HASH_LABEL]);
  }

  /** Also the kinds that only an earlier revision had, where Fleet no longer looks. */
  private kindsOfOrphans(): Map<string, Kind> {
    const reported = [...this.reports.values()].filter((report) => report.delete).map(reportedRef);
    return new Map([...reported, ...this.known()].map((type) => [kindKey(type), type]));
  }

  private async labelledAmong(refs: ObjectId[]) {
    const types = this.kindsOfOrphans();
    const labelled: KubeObject[] = [];
    for (const ref of refs) {
      const type = types.get(kindKey(ref));
      const address = { name: ref.name, namespace: ref.namespace ?? this.namespace };
      const { live, doubt } = type ? await this.reader.look(type, address) : {};
      if (doubt) throw new KubeError(0, doubt);
      if (live?.metadata.labels?.[HASH_LABEL]) labelled.push(live);
    }
    return labelled;
  }

  private async undeclared(declaredKeys: Set<string>, only?: Refs): Promise<Inspected[]> {
    const { earlier, later } = this.baseline;
    const marks = new Set(this.marks());
    const labelled = only
      ? await this.labelledAmong([...only.values()].filter((ref) => !declaredKeys.has(refKey(ref))))
      : await Promise.all([...this.kindsOfOrphans().values()].map((type) => this.reader.labelled(type)));
    const [wasDeclared, isComing] = [this.membership(earlier), this.membership(later)];
    const isOurs = (live: KubeObject) =>
      marks.has(live.metadata.labels?.[HASH_LABEL]) || this.reports.get(objectKey(live))?.delete;
    return labelled
      .flat()
      .filter((live) => isOurs(live) && !declaredKeys.has(objectKey(live)) && !isComing(live))
      .map((live) => {
        const report = this.reports.get(objectKey(live));
        const judgements = judgeUndeclared(
          live,
          wasDeclared(live) || (Boolean(report?.delete) && !earlier.length),
          report,
        );
        return { ref: refOf(live), live, differences: [], judgements, isHook: false, isSeen: true, report };
      });
  }

  /** A manifest does not say whether its kind has namespaces. */
  private keysOf(object: KubeObject) {
    return [undefined, object.metadata.namespace || this.namespace].map((namespace) =>
      refKey({ ...refOf(object), namespace }),
    );
  }

  private membership(objects: KubeObject[]) {
    const keys = new Set(objects.flatMap((object) => this.keysOf(object)));
    return (live: KubeObject) => keys.has(objectKey(live));
  }
}
