import { type Alternative, lacking } from "./compare";
import { isRefusal, RenderFailure } from "./limits";
import type { LookupResolver, Scenario } from "./lookup-resolver";
import { placeholderObject } from "./lookups";
import { OPEN_MARK, type RenderProbe } from "./probe";
import type { TrialOutcome } from "./trial";

/** What follows from lookups that the cluster does not answer. */

const WORDS = ["holdfast-unknown", "another-holdfast-unknown"] as const;

export interface Start {
  scenario: Scenario;
  outcome: TrialOutcome;
}

export const unlessRefused = (outcome: Promise<TrialOutcome>) =>
  outcome.catch((error) => (isRefusal(error) ? undefined : Promise.reject(error)));

const finding = (
  scenario: Scenario,
  own: TrialOutcome | undefined,
  { wanted }: RenderProbe,
  word: string,
): Scenario => ({
  ...scenario,
  guess: (question) => placeholderObject(question, [...(own?.objects ?? []), ...(own?.hooks ?? [])], wanted, word),
});

/** With nothing found, if the chart allows. Many refuse an upgrade when the password that they keep is not there. */
export async function firstOutcome(
  resolver: LookupResolver,
  scenario: Scenario,
  probe: () => RenderProbe,
): Promise<Start> {
  try {
    return { scenario, outcome: await resolver.render(scenario) };
  } catch (error) {
    if (!isRefusal(error) || !resolver.unanswered.size) throw error;
    const installed = await unlessRefused(resolver.render({ ...scenario, revision: 1 }));
    const found = finding(scenario, installed, probe(), WORDS[0]);
    const outcome = await unlessRefused(resolver.render(found));
    if (!outcome) throw new RenderFailure(`${error.message}, perhaps for ${resolver.cause}`, error.quote);
    return { scenario: found, outcome };
  }
}

function isRenamed(base: TrialOutcome, found: TrialOutcome) {
  const added = lacking(found.objects, base.objects);
  const goneKinds = lacking(base.objects, found.objects).map(({ kind }) => kind);
  return added.some(
    ({ kind, metadata }) => goneKinds.includes(kind) || `${metadata.namespace}${metadata.name}`.includes(WORDS[0]),
  );
}

export async function otherAnswers(resolver: LookupResolver, { scenario, outcome: base }: Start, probe: RenderProbe) {
  const [found, probed] = await Promise.all([
    unlessRefused(resolver.render(finding(scenario, base, probe, WORDS[1]))),
    probe.templates ? unlessRefused(resolver.render({ ...scenario, probing: probe.kinds })) : base,
  ]);
  const { cause } = resolver;
  const alternatives: Alternative[] = [
    ...(found ? [{ deployed: found, cause }] : []),
    ...(probed ? [{ deployed: probed, cause, isPartial: true }] : []),
  ];
  if (!found || !probed) return { alternatives, doubts: [`What the chart renders depends on ${cause}.`] };

  const all = ({ objects, hooks }: TrialOutcome) => [...objects, ...hooks];
  const hasSwitched = lacking(all(base), all(found)).length + lacking(all(found), all(base)).length > 0;
  const sawBothSides = hasSwitched && resolver.unanswered.size === 1 && !probed.marks.includes(OPEN_MARK);
  const isBounded = (!probed.marks.length || sawBothSides) && !isRenamed(base, found);
  return { alternatives, doubts: isBounded ? [] : [`Which objects the chart renders depends on ${cause}.`] };
}
