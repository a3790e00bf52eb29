import { setImmediate as yieldToRequests } from "node:timers/promises";
import type { ObjectReader } from "@/lib/cluster/object-reader";
import type { Declared, DriftBaseline } from "@/lib/drift/release/baseline";
import { judgeUndeclared } from "@/lib/drift/release/extra";
import { type DeployedObjectPair, refOf, reportedRef, reportKey, rulingOf } from "@/lib/drift/release/finding";
import { assessDeclared, type ReleaseAssessment } from "@/lib/drift/release/judge";
import type { ObjectId } from "@/lib/drift/types";
import { HASH_LABEL, type ModifiedResource } from "@/lib/fleet/types";
import type { KubeObject } from "@/lib/kube/object";
import { kindKey, objectKey, refKey } from "@/lib/kube/object-keys";

export interface Inspected extends ReleaseAssessment {
  ref: ObjectId;
  isHook: boolean;
  /** Whether it could be told if the object exists. */
  isSeen: boolean;
  report?: ModifiedResource;
}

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

  async all(): Promise<Inspected[]> {
    const declared: Inspected[] = [];
    for (const one of this.baseline.declared) declared.push(await this.declared(one));
    return [...declared, ...(await this.undeclared(new Set(declared.map(({ ref }) => refKey(ref)))))];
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
    const [schema, autoscalers] = lookedUp.live ? await Promise.all([reader.schema(object), reader.autoscalers()]) : [];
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
    };
  }

  /** Also of the kinds that only an earlier revision had, where Fleet no longer looks. */
  private async undeclared(declaredKeys: Set<string>): Promise<Inspected[]> {
    const { declared, earlier, later } = this.baseline;
    const known = [...earlier, ...declared.filter(({ isHook }) => !isHook).map(({ object }) => object)];
    const marks = new Set(known.map(({ metadata }) => metadata.labels?.[HASH_LABEL]));
    const kinds = [...this.reports.values()].filter((report) => report.delete).map(reportedRef);
    const types = new Map([...kinds, ...known].map((type) => [kindKey(type), type]));
    const labelled = await Promise.all([...types.values()].map((type) => this.reader.labelled(type)));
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

  private membership(objects: KubeObject[]) {
    const keys = new Set(
      objects.flatMap((object) =>
        [undefined, object.metadata.namespace || this.namespace].map((namespace) =>
          refKey({ ...refOf(object), namespace }),
        ),
      ),
    );
    return (live: KubeObject) => keys.has(objectKey(live));
  }
}
