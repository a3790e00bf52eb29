import { createHash } from "node:crypto";
import { stringify } from "yaml";
import { BUNDLE_DEPLOYMENTS, BUNDLES, GIT_REPOS } from "@/lib/fleet/types";
import { ignoring } from "@/lib/kube/errors";
import { CLAIMS, CONFIG_MAPS, SECRETS } from "@/lib/kube/resources";
import { WORKSPACE } from "../world";
import { patiently, persistently } from "./patience";

const namespace = "default";

const OBJECTS = `apiVersion: v1
kind: ConfigMap
metadata: { name: {{ .Release.Name }} }
data: { version: {{ .Values.version | quote }} }
{{- with .Values.namespace }}
---
apiVersion: v1
kind: Namespace
metadata: { name: {{ . }} }
{{- end }}
{{- range .Values.claims }}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: { name: {{ . }} }
spec: { accessModes: [ReadWriteOnce], resources: { requests: { storage: 1Gi } } }
{{- end }}
`;

/** One bundle on one cluster, changed as its owner would and looked at on the clusters themselves. */
export function releaseOf({ sandbox, client }, witness, { repo, cluster, helm = {} }) {
  const name = `${repo}-app`;
  const downstream = sandbox.cluster(cluster).client;
  const address = { namespace: sandbox.cluster(cluster).namespace, name };
  const uids = new Map();
  let claimsMade = 0;
  let version = 0;

  function push(targets = [{ clusterName: cluster }]) {
    const files = {
      "app/Chart.yaml": "apiVersion: v2\nname: app\nversion: 1.0.0\n",
      "app/fleet.yaml": stringify({
        defaultNamespace: namespace,
        helm: { ...helm, values: { ...helm.values, version, claims: release.claims } },
      }),
      // Fleet takes bundles with a file in common for one that has moved.
      [`app/templates/${name}.yaml`]: OBJECTS,
    };
    const commit = createHash("sha1").update(JSON.stringify(files)).digest("hex");
    return persistently("a push", () => sandbox.fleet.push({ name: repo, commit, paths: ["app"], files, targets }));
  }

  const remove = (type, own) =>
    persistently(`the ${type.kind}'s deletion`, () =>
      client.delete(type, { namespace: WORKSPACE, name: own }).catch(ignoring(404)),
    );
  const deployment = () => client.find(BUNDLE_DEPLOYMENTS, address);
  const claim = (own) => downstream.find(CLAIMS, { namespace, name: own });
  const records = () => downstream.list(SECRETS, { namespace, labelSelector: `name=${name}`, metadataOnly: true });

  const release = {
    name,
    cluster,
    claims: [],
    /** Of a claim, or by the release's name of its deployment. */
    uidOf: (own) => uids.get(own),
    marks: () => [name, uids.get(name)],
    newClaim: () => `${repo}-data-${++claimsMade}`,

    async install() {
      await release.change([release.newClaim(), release.newClaim()]);
      await release.deployed();
    },
    change(claims) {
      release.claims = claims;
      version++;
      return push();
    },
    /** Goes back to the version before the last change. */
    revert(claims) {
      release.claims = claims;
      version--;
      return push();
    },
    /** Puts the same version back into git. */
    async restore() {
      // What is written onto a GitRepo or Bundle that is still going goes with it.
      await patiently(`the sources of ${name} to have gone`, async () => {
        const sources = await Promise.all([
          client.find(GIT_REPOS, { namespace: WORKSPACE, name: repo }),
          client.find(BUNDLES, { namespace: WORKSPACE, name }),
        ]);
        return !sources.some((source) => source?.metadata.deletionTimestamp);
      });
      await push();
    },
    removals: {
      "prune the Bundle": () => remove(BUNDLES, name),
      "delete the GitRepo": () => remove(GIT_REPOS, repo),
      "untarget the cluster": () => push([{ clusterName: "nowhere" }]),
    },

    /** True once the agent has deployed what is in git. From then on, the witness protects it. */
    async isDeployed() {
      const [live, settings, ...claims] = await Promise.all([
        deployment(),
        downstream.find(CONFIG_MAPS, { namespace, name }),
        ...release.claims.map(claim),
      ]);
      const isApplied = live?.status?.release && live.status.appliedDeploymentID === live.spec.deploymentID;
      if (!isApplied || live.spec.paused || settings?.data.version !== String(version)) return false;
      if (claims.some((one) => one?.status.phase !== "Bound")) return false;
      witness.protect(client, BUNDLE_DEPLOYMENTS, live);
      for (const one of claims) witness.protect(downstream, CLAIMS, one);
      for (const { metadata } of [live, ...claims]) uids.set(metadata.name, metadata.uid);
      return true;
    },
    deployed: () => patiently(`${name} to be deployed`, release.isDeployed),
    isForgotten: async () => !(await deployment()) && (await records()).length === 0,
    hasLost: async (claims) =>
      (await Promise.all(claims.map(claim))).every((one) => !one || one.metadata.deletionTimestamp),
  };
  return release;
}
