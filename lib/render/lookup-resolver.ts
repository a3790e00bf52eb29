import { someOf, unique } from "@/lib/base/collections";
import { RenderFailure } from "./limits";
import { ask, kindAskedFor, type LookupAnswers, notFound, type Question, questionIn } from "./lookups";
import type { Trial, TrialOutcome } from "./trial";
import type { Lookup } from "./types";

export type Scenario = Omit<Trial, "answers"> & {
  /** Answers a `lookup` that the cluster does not. */
  guess?: (question: Question) => object;
  /** Helm has no client, so each `lookup` gives an empty map, also one that asks for a list. */
  isDryRun?: boolean;
};

/** The renders for one cluster. Each starts again whenever it meets a `lookup` that is new, then with the answer. */
export class LookupResolver {
  /** The secret values among the answers. */
  readonly secrets: string[] = [];
  readonly unanswered = new Set<Question>();
  private readonly asked = new Map<Question, Promise<object | undefined>>();

  constructor(
    private readonly renderOnce: (trial: Trial) => Promise<TrialOutcome>,
    private readonly lookup: Lookup | undefined,
    private readonly mostLookups: number,
  ) {}

  async render({ guess = notFound, isDryRun, ...trial }: Scenario): Promise<TrialOutcome> {
    const answer = async (question: Question) => (isDryRun ? {} : ((await this.answerTo(question)) ?? guess(question)));
    const answers: LookupAnswers = {};
    for (const question of [...this.asked.keys()]) answers[question] = await answer(question);
    for (let round = 0; round <= this.mostLookups; round++) {
      try {
        return await this.renderOnce({ ...trial, answers: { ...answers } });
      } catch (error) {
        const question = questionIn(error);
        if (!question) throw error;
        answers[question] = await answer(question);
      }
    }
    throw new RenderFailure(`The chart looks up more than the limit of ${this.mostLookups} objects`);
  }

  /** For the same chart on a cluster that answers otherwise. */
  answeredBy(lookup: Lookup | undefined) {
    const other = new LookupResolver(this.renderOnce, lookup, this.mostLookups);
    for (const question of this.asked.keys()) void other.answerTo(question).catch(() => {});
    return other;
  }

  get hasLookedUp() {
    return this.asked.size > 0;
  }

  get unansweredKinds() {
    return unique([...this.unanswered].map(kindAskedFor)).sort();
  }

  /** Names no object, since a name can come from a secret value. */
  get cause() {
    const kinds = this.unansweredKinds.filter((kind) => /^[A-Z][A-Za-z]{0,60}$/.test(kind));
    return `a lookup${kinds.length ? ` (${someOf(kinds)})` : ""} that could not be made`;
  }

  private answerTo(question: Question) {
    const answer =
      this.asked.get(question) ??
      ask(this.lookup, question).then((found) => {
        if (!found) this.unanswered.add(question);
        for (const secret of found?.secrets ?? []) this.secrets.push(secret);
        return found?.answer;
      });
    this.asked.set(question, answer);
    return answer;
  }
}
