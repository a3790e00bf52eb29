import { filesIn, givenOptions } from "@/lib/analysis/upgrade/staged";
import type { Fleet } from "@/lib/fleet/fleet";
import { contentOf } from "@/lib/fleet/progress";
import { CONTENTS } from "@/lib/fleet/types";
import { SECRETS } from "@/lib/kube/resources";
import { type KeepInput, keepRefusal, refusalBeforePlanning } from "@/lib/plan/keep";
import type { ReadingOf } from "@/lib/plan/scope";
import type { Uninstall } from "@/lib/plan/uninstall";
import type { GateContext } from "./context";

/** A keep deploys what the agent was last given, whatever Fleet has staged since. */
async function planKeep({ source, planner }: GateContext, { fleet, deployment, reading, content }: KeepInput) {
  const desired = { options: await givenOptions(source, deployment), files: filesIn(content?.content ?? "") };
  return (await planner.plan({ fleet, deployment, desired, read: async () => reading })).plans;
}

export interface KeepCheck {
  keepRefusal?: string;
  /** Set when the refusal may come only of something that could not be read. */
  keepDoubt?: string;
}

async function refusalOf(context: GateContext, known: KeepInput): Promise<KeepCheck> {
  const { client } = context;
  const { deployment } = known;
  const name = contentOf(deployment);
  const [content, optionsSecret] = await Promise.all([
    name ? client.find(CONTENTS, { name }) : undefined,
    deployment.spec?.valuesHash ? client.find(SECRETS, deployment.metadata) : undefined,
  ]);
  const input = { ...known, content, optionsSecret };
  const refusal = refusalBeforePlanning(input);
  if (refusal) return { keepRefusal: refusal };
  const plans = await planKeep(context, input).catch(() => undefined);
  const text = keepRefusal({ ...input, plans });
  const gap = plans ? plans.flatMap(({ unknowns }) => unknowns)[0] : "it could not be planned";
  return { keepRefusal: text, keepDoubt: text && gap && `the keep cannot be checked: ${gap}` };
}

/** Why one of these releases cannot be kept, if one cannot. */
export async function firstKeepRefusal(
  context: GateContext,
  fleet: Fleet,
  uninstalls: Uninstall[],
  readingOf: ReadingOf,
): Promise<KeepCheck> {
  for (const uninstall of uninstalls) {
    const { deployment, cluster } = uninstall;
    const check =
      deployment && (await refusalOf(context, { fleet, uninstall, deployment, reading: readingOf(cluster) }));
    if (check?.keepRefusal) return check;
  }
  return {};
}
