import type { ObjectId } from "@/lib/drift/types";
import type { KubeObject } from "@/lib/kube/object";
import { SECRETS } from "@/lib/kube/resources";
import { shortDigest } from "./signature";
import { SignatureMirror, type Signed, type WatchSetup } from "./signature-mirror";

/** The drifted objects of one deployment, and the namespaces whose Secrets they were masked with. */
export interface MaskedObjects {
  refs: ObjectId[];
  namespaces: string[];
}

const namespaceOf = (id: string) => id.slice(0, id.indexOf("/"));

/** A value that was shown as drift can become a Secret's later. This has such objects read, and so masked, again. */
export class SecretWatch {
  readonly mirror: SignatureMirror<Signed>;
  readonly masked = new Map<string, MaskedObjects>();
  private namespaces = new Set<string>();

  constructor(setup: WatchSetup, on: { changed(deployment: string, ref: ObjectId): void; stateChanged(): void }) {
    const keep = ({ metadata }: KubeObject) => ({ signature: shortDigest(metadata.resourceVersion ?? "") });
    this.mirror = new SignatureMirror(setup, SECRETS, keep, (changes) => {
      on.stateChanged();
      const written = new Set(changes.filter(({ after }) => after).map(({ id }) => namespaceOf(id)));
      for (const [deployment, { refs, namespaces }] of this.masked)
        if (namespaces.some((namespace) => written.has(namespace))) for (const ref of refs) on.changed(deployment, ref);
    });
  }

  /** A cluster with no drift costs no watch. */
  adjust(deployments: ReadonlySet<string>) {
    for (const [deployment, { refs }] of this.masked)
      if (!refs.length || !deployments.has(deployment)) this.masked.delete(deployment);
    const wanted = new Set([...this.masked.values()].flatMap(({ namespaces }) => namespaces));
    if (wanted.size && [...wanted].every((namespace) => this.namespaces.has(namespace))) return;
    this.namespaces = wanted;
    const only = (id: string) => wanted.has(namespaceOf(id));
    if (wanted.size) this.mirror.start({ metadataOnly: true, fieldSelector: "type!=helm.sh/release.v1", only });
    else this.mirror.stop();
  }
}
