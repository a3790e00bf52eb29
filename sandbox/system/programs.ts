import { dirname } from "node:path";
import { InputError, messageOf } from "@/lib/base/errors";
import { copiesOf, fetchedFolder, firstHelm, givenFolders, PACKAGES } from "@/lib/render/programs";

const NAMES = ["etcd", "kube-apiserver", "kube-controller-manager", "kubectl", "helm"] as const;
const SERVERS = ["etcd=3.4.16", "kubernetes-server=1.34.3", "kubernetes-client=1.34.3"];

export type Programs = Record<(typeof NAMES)[number], string>;

export class MissingProgramsError extends InputError {
  constructor(missing: string[], installFailure?: string) {
    const remedy = installFailure
      ? `Fetching them from conda-forge failed (${installFailure}).`
      : "Install micromamba, mamba or conda, and they are fetched from conda-forge.";
    const names = missing.map((name) => (name === "helm" ? "helm 4" : name)).join(", ");
    super(`The sandbox needs ${names}. ${remedy} You can also put them on PATH or in KUBEBUILDER_ASSETS.`);
  }
}

async function search(folders: string[]) {
  const found = Object.fromEntries(NAMES.map((name) => [name, copiesOf(name, folders)[0]]));
  // Helm 3 has other flags and no post-renderer plugins.
  found.helm = await firstHelm(folders, 4);
  return { programs: found as Programs, missing: NAMES.filter((name) => !found[name]) };
}

export async function findPrograms(log: (line: string) => void): Promise<Programs> {
  const given = await search(givenFolders());
  if (!given.missing.length) return given.programs;

  const folder = await fetchedFolder(
    "kubernetes-1.34.3-helm-4.2.0",
    [...SERVERS, ...Object.values(PACKAGES)],
    (prefix) => log(`Fetching etcd, Kubernetes, Helm and Kustomize from conda-forge into ${prefix}`),
  ).catch((error) => {
    throw new MissingProgramsError(given.missing, messageOf(error));
  });
  if (!folder) throw new MissingProgramsError(given.missing);
  const cached = await search([folder]);
  if (cached.missing.length) throw new MissingProgramsError(cached.missing, `${dirname(folder)} is damaged: remove it`);
  return cached.programs;
}
