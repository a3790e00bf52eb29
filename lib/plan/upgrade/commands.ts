import { present } from "@/lib/base/collections";
import { isA, type KubeObject } from "@/lib/kube/object";
import { CONFIG_MAPS, type Container } from "@/lib/kube/resources";
import { containersOf, imageName, podSpecOf } from "../workloads";
import { commandsInLine, deletionsInWords, type KubectlDeletion } from "./kubectl-delete";

/** The program may be in a variable, as `"${KUBECTL}"`. */
const PROGRAM = /\b(kubectl|helm|longhorn-manager)[}"']*\s/i;
const ANY_VARIABLE = /\$\{?\w+[}"']*\s/;
const VERB = /(^|[\s"'])(delete|uninstall)(?![\w-])/;
/** After any of these, `kubectl` may mean another cluster, namespace or program. */
const REDIRECTING = /KUBECONFIG|POD_NAMESPACE=|\bkubectl\s*(config\b|\(\))|\b(alias|ssh|function kubectl)\s/;
const SHELL = /^(.*\/)?(ba|a|da)?sh$/;
const DOES_NOTHING = /^\s*(#.*|(set|echo)\s[^;&|>`(]*)?$/;

function deletes(line: string, program = PROGRAM) {
  const start = line.search(program);
  return start >= 0 && VERB.test(line.slice(start));
}

/** With no command the image's entry point runs, and an image is usually named after that. */
export const wordsOf = ({ image, command, args }: Container) =>
  [...(command?.length ? command : [imageName(image)]), ...(args ?? [])].map(String);

/** Those among `beside` that a workload mounts. */
export function mountedBy(workload: KubeObject, beside: KubeObject[]) {
  const mounted = (podSpecOf(workload).volumes ?? [])
    .flatMap((volume) => [volume, ...(volume.projected?.sources ?? [])])
    .map(({ configMap }) => configMap?.name);
  return beside.flatMap((object) => (isA(object, CONFIG_MAPS) && mounted.includes(object.metadata.name) ? object : []));
}

/** What a command or a script deletes. */
export interface Deleting {
  /** Undefined stands for a command that deletes, and is not literal. */
  deletions: (KubectlDeletion | undefined)[];
  /** Whether it has other commands too. */
  doesMore: boolean;
}

function inScript(script: string): Deleting {
  const lines = script.replaceAll("\\\n", " ").split("\n");
  const namesKubectl = /kubectl/i.test(script);
  const isDeleting = (line: string) => deletes(line) || (namesKubectl && deletes(line, ANY_VARIABLE));
  const commands = lines.filter(isDeleting).flatMap(commandsInLine);
  const hasVerb = (words: string[]) => VERB.test(words.join(" "));
  return {
    deletions: commands.filter(hasVerb).flatMap((words) => deletionsInWords(words) ?? [undefined]),
    doesMore:
      lines.some((line) => !isDeleting(line) && !DOES_NOTHING.test(line)) ||
      commands.some((words) => !hasVerb(words) && !/^(set|echo|true|)$/.test(words[0] ?? "")),
  };
}

function inContainer(container: Container): Deleting {
  const words = wordsOf(container);
  const [program = "", flag = "", script = ""] = words;
  if (words.length === 3 && SHELL.test(program) && /^-[a-z]*c[a-z]*$/.test(flag)) return inScript(script);
  const literal = deletionsInWords(words);
  if (literal) return { deletions: literal, doesMore: false };
  return { deletions: inScript(words.join(" ")).deletions.map(() => undefined), doesMore: true };
}

/** What a workload's commands delete, and the scripts that it mounts from `beside`. A condition counts as met. */
export function deletionsBy(workload: KubeObject, beside: KubeObject[]): Deleting {
  const containers = containersOf(workload);
  const files = mountedBy(workload, beside).flatMap(({ data }) => Object.entries(data ?? {}));
  // Manifests are no scripts, and the descriptions in a CRD mention both words.
  const scripts = present(files.map(([name, text]) => !/\.(ya?ml|json)$/.test(name) && String(text)));
  const variables = containers.flatMap(({ env }): { name?: string; value?: string; valueFrom?: object }[] => env ?? []);
  const settings = variables.map(({ name, value }) => (value ? `${name}=` : `${name}`));
  const isRedirected = [...scripts, ...settings, ...containers.flatMap(wordsOf)].some((it) => REDIRECTING.test(it));
  const deleting = [...containers.map(inContainer), ...scripts.map(inScript)].filter((it) => it.deletions.length);
  return {
    deletions: deleting.flatMap(({ deletions }) => deletions).map((it) => (isRedirected ? undefined : it)),
    doesMore: containers.length > 1 || deleting.some(({ doesMore }) => doesMore),
  };
}
