/** For commands that a person copies into a shell. */

export const quoted = (text: string) => `'${text.replaceAll("'", "'\\''")}'`;

/** How the kubeconfig of whoever runs Holdfast names a cluster. */
export interface KubeContext {
  name: string;
  /** Unless it is the default one. Another file may well have a context of the same name. */
  file?: string;
}

/**
 * The flags that aim `kubectl`, `holdfast` or `helm` at one cluster. Where its context is not known, they hold a placeholder
 * that names the cluster, so that the command fails as it stands and never reaches whichever cluster is current.
 */
export function contextFlags(cluster: string, context?: KubeContext, program?: "helm") {
  const name = quoted(context?.name ?? `CONTEXT_OF_${cluster}`);
  const flag = `${program === "helm" ? "--kube-context" : "--context"}=${name}`;
  return context?.file ? `--kubeconfig=${quoted(context.file)} ${flag}` : flag;
}
