import { isDeepStrictEqual } from "node:util";
import { present, someOf, unique } from "@/lib/base/collections";
import { isA, type KubeObject } from "@/lib/kube/object";
import { CONFIG_MAPS, SECRETS } from "@/lib/kube/resources";
import type { PlannedHook } from "../types";
import { containersOf, imageName } from "../workloads";
import type { CheckContext } from "./check";
import { entriesOf } from "./entries";
import { workloadsAmong } from "./successors";

const imagesOf = (workload: KubeObject) => containersOf(workload).map(({ image }) => image);
const settingsOf = (workload: KubeObject) =>
  containersOf(workload).map(({ command, args, env }) => [command, args, env]);

/** What no plan of this upgrade can see, so that routine is not taken for more than it is. */
export function unseenIn({ continued, upgrade }: CheckContext, hooks: PlannedHook[]): string[] {
  const workloads = workloadsAmong(continued);
  const images = workloads.flatMap(({ before, after }) =>
    imagesOf(after).filter((it) => !imagesOf(before).includes(it)),
  );
  const isReconfigured = continued.some(({ before, after }) => {
    const read = isA(after, CONFIG_MAPS) || isA(after, SECRETS) ? entriesOf : settingsOf;
    return !isDeepStrictEqual(read(before), read(after));
  });
  const unknownHooks = hooks.filter(({ known }) => !known).map(({ name }) => name);
  return present([
    images.length > 0 &&
      `Whether the new images can be pulled, and what they do when they run: ${someOf(unique(images.map(imageName)))}.`,
    isReconfigured && "How the programs behave with their changed settings.",
    unknownHooks.length > 0 && `What the images of these hooks do: ${someOf(unknownHooks)}.`,
    upgrade.unread
      ? "Anything on the cluster outside this release, and edits by hand that the agent has not reported."
      : "Clients that are outside the cluster, or that find their servers by their own configuration files.",
  ]);
}
