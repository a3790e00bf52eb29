import * as fleet from "@/lib/fleet/types";
import { type Resource, resourceName } from "@/lib/kube/object";
import { CRDS } from "@/lib/kube/resources";
import { objectOf } from "../kubernetes/objects";

const crdOf = (type: Resource) =>
  objectOf(
    CRDS,
    { name: resourceName(type) },
    {
      spec: {
        group: fleet.FLEET_GROUP,
        names: { kind: type.kind, plural: type.plural },
        scope: type === fleet.CONTENTS ? "Cluster" : "Namespaced",
        versions: [
          {
            name: "v1alpha1",
            served: true,
            storage: true,
            subresources: { status: {} },
            schema: { openAPIV3Schema: { type: "object", "x-kubernetes-preserve-unknown-fields": true } },
          },
        ],
      },
    },
  );

export const STAND_IN_CRDS = [
  fleet.GIT_REPOS,
  fleet.HELM_OPS,
  fleet.BUNDLES,
  fleet.BUNDLE_DEPLOYMENTS,
  fleet.CLUSTERS,
  fleet.CLUSTER_GROUPS,
  fleet.NAMESPACE_MAPPINGS,
  fleet.CONTENTS,
].map(crdOf);
