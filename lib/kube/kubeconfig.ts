import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, dirname, join, resolve } from "node:path";
import { KubeConfig } from "@kubernetes/client-node";
import { InputError } from "@/lib/base/errors";
import { decodeFile } from "@/lib/base/file-text";
import type { KubeContext } from "@/lib/base/shell";
import { KubeClient } from "./client";
import { parseStandardYaml } from "./standard-yaml";

export interface KubeconfigChoice {
  kubeconfig?: string;
  context?: string;
}

interface RawConfig {
  "current-context"?: string;
  clusters?: { name: string; cluster: Record<string, unknown> }[];
  users?: { name: string; user?: Record<string, unknown> }[];
  contexts?: { name: string; context: { cluster: string; user: string } }[];
}

export interface Connection {
  client: KubeClient;
  context: string;
  /** For commands to copy. Absent in a pod, whose account no kubeconfig names. */
  named?: KubeContext;
  /** The kubeconfig's name for its user, which need not be the name that the API server knows. */
  user: string;
}

const defaultFile = () => join(homedir(), ".kube", "config");

function candidateFiles(named: string | undefined) {
  if (named) return [named];
  const listed = process.env.KUBECONFIG?.split(delimiter).filter(Boolean) ?? [];
  return listed.length ? listed : [defaultFile()];
}

/** No flag names several files, so a command then rests on `KUBECONFIG` as this process did. */
function namedIn(files: string[], name: string): KubeContext | undefined {
  const [file, ...others] = files.map((one) => resolve(one));
  return file ? { name, file: others.length || file === defaultFile() ? undefined : file } : undefined;
}

/** Connects as `kubectl` would: the named file, else `KUBECONFIG`, else `~/.kube/config`, else the pod's account. */
export function connect({ kubeconfig, context }: KubeconfigChoice): Connection {
  const candidates = candidateFiles(kubeconfig);
  const files = candidates.filter((file) => existsSync(file));
  const config = new KubeConfig();
  if (files.length) loadFiles(config, files);
  else if (!kubeconfig && process.env.KUBERNETES_SERVICE_HOST) config.loadFromCluster();
  else
    throw new InputError(`No kubeconfig at ${candidates.join(" or ")}. Name one with --kubeconfig, or try the demo.`);

  if (context) config.setCurrentContext(context);
  if (!config.getContextObject(config.currentContext) || !config.getCurrentCluster()) {
    const known = config.contexts.map(({ name }) => name).join(", ") || "none";
    const problem = config.currentContext ? `no usable context "${config.currentContext}"` : "no current context";
    throw new InputError(`The kubeconfig has ${problem}. Its contexts: ${known}.`);
  }
  const user = config.getCurrentUser()?.name ?? "unknown";
  if (files.some((file) => impersonatesGroups(file, user))) {
    throw new InputError(`User "${user}" of the kubeconfig has as-groups, which Holdfast cannot honour.`);
  }
  const named = namedIn(files, config.currentContext);
  return { client: new KubeClient(config), context: config.currentContext, named, user };
}

/** The first file to define a name wins, as in `kubectl`. The library's own merge fails on a repeated name. */
function loadFiles(config: KubeConfig, files: string[]) {
  const parts = files.map((file) => {
    const part = new KubeConfig();
    try {
      part.loadFromString(decodeFile(readFileSync(file)));
    } catch (error) {
      // Later lines of a parser's message quote the file, credentials included.
      throw new InputError(`Cannot read the kubeconfig ${file}: ${(error as Error).message.split("\n")[0]}`);
    }
    part.makePathsAbsolute(dirname(resolve(file)));
    return part;
  });
  config.loadFromOptions({
    clusters: parts.flatMap((part) => part.clusters),
    users: parts.flatMap((part) => part.users),
    contexts: parts.flatMap((part) => part.contexts),
    currentContext: parts.find((part) => part.currentContext)?.currentContext ?? "",
  });
}

const impersonatesGroups = (file: string, user: string) =>
  parseRaw(decodeFile(readFileSync(file)))?.users?.some((entry) => entry.name === user && entry.user?.["as-groups"]);

function parseRaw(text: string): RawConfig | undefined {
  try {
    return (parseStandardYaml(text)[0] as RawConfig | null) ?? undefined;
  } catch {
    return undefined;
  }
}

const REACHES_THIS_MACHINE = [
  "exec",
  "auth-provider",
  "tokenFile",
  "token-file",
  "client-key",
  "client-certificate",
  "certificate-authority",
];

/**
 * Connects with a kubeconfig that came from a cluster. Whoever can write that Secret must not be able to run a
 * program on this machine or read its files, so only inline credentials are accepted.
 */
export function connectWithStored(text: string): KubeClient {
  const raw = parseRaw(text);
  const context = raw?.contexts?.find(({ name }) => name === raw["current-context"])?.context;
  const cluster = raw?.clusters?.find(({ name }) => name === context?.cluster);
  const user = raw?.users?.find(({ name }) => name === context?.user);
  if (!context || !cluster) throw new InputError("it holds no kubeconfig with a current context");
  const refused = REACHES_THIS_MACHINE.find((field) => user?.user?.[field] || cluster.cluster[field]);
  if (refused) throw new InputError(`its kubeconfig uses "${refused}", and only inline credentials are accepted`);

  const config = new KubeConfig();
  const contexts = [{ name: "stored", context }];
  config.loadFromString(
    JSON.stringify({ clusters: [cluster], users: user ? [user] : [], contexts, "current-context": "stored" }),
  );
  return new KubeClient(config);
}
