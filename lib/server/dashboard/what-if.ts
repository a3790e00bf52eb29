import { z } from "zod";
import { whatIf } from "@/lib/analysis/forecast/what-if";
import { editableText } from "@/lib/analysis/forecast/what-if/editable";
import type { UpgradePlanner } from "@/lib/analysis/upgrade/planner";
import { InputError } from "@/lib/base/errors";
import type { Source } from "@/lib/cluster/source";
import { CLUSTER_GROUPS, CLUSTERS, GIT_REPOS } from "@/lib/fleet/types";
import { idOf, type KubeObject, type Resource } from "@/lib/kube/object";
import { HttpError } from "../http-error";
import type { EditableObject, EditableRow, WhatIfReport } from "../views/upgrades";
import { listOf } from "./list";

const EDITABLE: Resource[] = [CLUSTERS, CLUSTER_GROUPS, GIT_REPOS];

const texts = z.array(z.string()).optional();
export const whatIfRequest = z.strictObject({ apply: texts, delete: texts });

const rowOf = (object: KubeObject): EditableRow => ({
  id: `${object.kind}/${idOf(object)}`,
  kind: object.kind as EditableRow["kind"],
  namespace: object.metadata.namespace ?? "",
  name: object.metadata.name,
});

/** The API of the What if page. It only reads. */
export class WhatIf {
  constructor(
    private readonly source: Source,
    private readonly planner: UpgradePlanner,
  ) {}

  objects(query: URLSearchParams) {
    const rows = this.editable()
      .map(rowOf)
      .sort((a, b) => a.kind.localeCompare(b.kind) || a.id.localeCompare(b.id));
    return listOf(rows, query, { words: ({ id }) => [id], filters: ["kind"] });
  }

  object(query: URLSearchParams): EditableObject {
    const object = this.editable().find((candidate) => rowOf(candidate).id === query.get("id"));
    if (!object) throw new HttpError(404, "There is no such Cluster, ClusterGroup or GitRepo.");
    return { ...rowOf(object), text: editableText(object) };
  }

  async report(body: unknown): Promise<WhatIfReport> {
    const { data } = whatIfRequest.safeParse(body);
    if (!data) throw new HttpError(400, 'Send JSON with "apply" or "delete", each a list of texts.');
    return whatIf(this.source, this.planner, data).catch((error) => {
      throw error instanceof InputError ? new HttpError(400, error.message) : error;
    });
  }

  private editable() {
    return EDITABLE.flatMap((type) => this.source.fleet().all(type));
  }
}
