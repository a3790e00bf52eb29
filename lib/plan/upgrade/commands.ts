import { present } from "@/lib/collections";
import { isA, type KubeObject } from "@/lib/kube/object";
import { CONFIG_MAPS } from "@/lib/kube/resources";
import type { Ledger } from "../ledger";
import { containersOf, podSpecOf } from "../workloads";

/** The program may be in a variable, as `"${KUBECTL}"`. */
const PROGRAM = /\b(kubectl|helm|longhorn-manager)[}"']*\s/i;
const VERB = /(^|[\s"'])(delete|uninstall)(?![\w-])/;

const deletes = (script: string) =>
  script
    .replaceAll("\\\n", " ")
    .split("\n")
    .some((line) => PROGRAM.test(line) && VERB.test(line.slice(line.search(PROGRAM))));

/** With no command the image's entry point runs, and an image is usually named after that. */
const programOf = (image = "") => image.split("@")[0]?.split("/").at(-1)?.split(":")[0] ?? "";

function scriptsOf(workload: KubeObject, beside: KubeObject[]) {
  const mounted = (podSpecOf(workload).volumes ?? [])
    .flatMap((volume) => [volume, ...(volume.projected?.sources ?? [])])
    .map(({ configMap }) => configMap?.name);
  const files = beside.flatMap((object) =>
    isA(object, CONFIG_MAPS) && mounted.includes(object.metadata.name) ? Object.entries(object.data ?? {}) : [],
  );
  return [
    ...containersOf(workload).map(({ image, command, args }) =>
      [...(command?.length ? command : [programOf(image)]), ...(args ?? [])].join(" "),
    ),
    // Manifests are no scripts, and the descriptions in a CRD mention both words.
    ...present(files.map(([name, text]) => !/\.(ya?ml|json)$/.test(name) && String(text))),
  ];
}

/** Marks those of `runOnce` whose command, or a script that they mount from `beside`, deletes something. */
export function doubtDeletingCommands(ledger: Ledger, runOnce: KubeObject[], beside: KubeObject[]) {
  const deleting = runOnce.filter((object) => scriptsOf(object, beside).some(deletes));
  for (const object of deleting)
    ledger.mark(object, "unknown", "Its command deletes something, and Holdfast cannot tell what");
  return deleting;
}
