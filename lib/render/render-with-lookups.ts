import { present } from "@/lib/base/collections";
import type { Rendered } from "@/lib/helm/rendering";
import { type Alternative, compared, lacking } from "./compare";
import { refusedDryRun } from "./dry-run";
import { isHook } from "./hooks";
import type { LookupResolver, Scenario } from "./lookup-resolver";
import { onClusters } from "./on-clusters";
import { agentOf } from "./post-render";
import type { LoadedBundle } from "./trial";
import type { RenderInput } from "./types";
import { otherAnswers, type Start } from "./unanswered";
import { otherStandIns } from "./withheld";

/** Renders a bundle once more for each thing that it reads and that is not known, to find what depends on it. */

/** Whether raw YAML with a hook's annotation is a hook, or an object like any other, changed with Helm 4. */
function withOtherAgent({ bundle }: LoadedBundle, { outcome }: Start): Alternative {
  const marked = bundle.rawObjects.filter(isHook).map(({ metadata }) => metadata.name);
  const raw = outcome.hooks.filter(({ metadata }) => marked.includes(metadata.name));
  const deployed = { objects: [...outcome.objects, ...raw], hooks: lacking(outcome.hooks, raw) };
  return { deployed, cause: "the agent's version, which is not known", on: "the other agent" };
}

/** `masked` puts a failure into words that quote no secret value. */
export async function renderWithLookups(
  loaded: LoadedBundle,
  input: RenderInput,
  resolver: LookupResolver,
  masked: (error: unknown) => string,
): Promise<Rendered> {
  const { release, values, capabilities } = input;
  const { record } = loaded.bundle.chart;
  const reads = loaded.reads(values, !capabilities);
  const constraint = record.metadata.kubeVersion;
  const revision = reads.revision ? input.revision : Math.min(input.revision, 2);
  const given: Omit<Scenario, "cluster"> = { release, values, revision, agent: agentOf(input) };

  const probe = () => loaded.probe(resolver.unansweredKinds);
  const { start, renderOthers, doubt } = await onClusters(resolver, given, { capabilities, reads, constraint }, probe);
  const [refused, rethrown, elsewhere] = await Promise.all([
    refusedDryRun(resolver, start.scenario, loaded.bundle.chart, input.agentVersion),
    reads.chance && resolver.render({ ...start.scenario, isSecondThrow: true }),
    renderOthers(),
  ]);
  const looked = resolver.unanswered.size ? await otherAnswers(resolver, start, probe()) : undefined;
  const withheld = input.withheld && (await otherStandIns(loaded, resolver, start, input.withheld));
  const alternatives = present<Alternative>([
    rethrown && { deployed: rethrown, cause: "chance or the time", isRenamed: true },
    ...(looked?.alternatives ?? []),
    ...(withheld?.alternatives ?? []),
    ...elsewhere,
    !input.agentVersion && withOtherAgent(loaded, start),
  ]);
  const doubts = present([
    ...(looked?.doubts ?? []),
    ...(withheld?.doubts ?? []),
    reads.hiddenLookup && "A value or a file of the chart calls lookup, which could not be made from there.",
    doubt,
  ]);
  const dryRun = refused && { refusal: masked(refused.error), isCertain: refused.isCertain };
  return {
    ...compared({ deployed: start.outcome, on: start.scenario.cluster }, alternatives),
    chart: record,
    doubts,
    dryRun,
    secrets: resolver.secrets,
  };
}
