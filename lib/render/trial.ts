import pLimit from "p-limit";
import { sum } from "@/lib/base/collections";
import { keptIn } from "@/lib/base/memo";
import type { Values } from "@/lib/helm/yaml";
import { actionsIn, callEdits, edited, type Replacements } from "./actions";
import { apiChecksAmong } from "./api-checks";
import type { BundleToRender } from "./bundle";
import { helmTemplate, type Setting } from "./helm";
import { inspectsLookups, inspectsValues } from "./inspection";
import { ANSWERED_LOOKUP, type LookupAnswers, lookupHelper } from "./lookups";
import { type Deployed, postRender, type RenderingAgent } from "./post-render";
import { OPEN_MARK, probeOf, type RenderProbe, SWITCH_MARK } from "./probe";
import { fixedRandomValues, RANDOM_HELPER } from "./random-values";
import { type Reads, scanChart } from "./reads";
import type { Runner } from "./runner";

/** All that one render depends on, besides the bundle. */
export interface Trial extends Setting {
  agent: RenderingAgent;
  answers: LookupAnswers;
  isSecondThrow?: boolean;
  /** Set to render the probe for lookups of these kinds. */
  probing?: string[];
}

export interface TrialOutcome extends Deployed {
  /** Those that the probe left. */
  marks: string[];
  size: number;
}

/** A bundle that is ready to be rendered any number of times. */
export class LoadedBundle {
  /** These templates are not run for a cluster that is only assumed. */
  private readonly apiChecks: string[];
  private readonly scans = new Map<boolean, (values: Values) => Reads>();
  private readonly probes = new Map<string, RenderProbe>();
  private readonly inspections = new Map<string, boolean>();
  /** So that a bundle on many clusters does not keep all others waiting. */
  private readonly inTurn;

  constructor(
    readonly bundle: BundleToRender,
    private readonly runner: Runner,
  ) {
    this.apiChecks = apiChecksAmong(bundle.chart.templates);
    this.inTurn = pLimit(runner.limits.parallel);
  }

  reads(values: Values, isAssumed: boolean) {
    const { chart } = this.bundle;
    const scan =
      this.scans.get(isAssumed) ?? scanChart({ ...chart, templates: this.runOn(isAssumed, chart.templates) });
    this.scans.set(isAssumed, scan);
    return scan(values);
  }

  probe(kinds: string[]) {
    const probe = this.probes.get(`${kinds}`) ?? probeOf(this.bundle.chart.templates, kinds);
    this.probes.set(`${kinds}`, probe);
    return probe;
  }

  inspects(kinds: string[]) {
    return keptIn(this.inspections, `${kinds}`, () => inspectsLookups(this.bundle.chart.templates, kinds));
  }

  inspectsValues(paths: string[][]) {
    return keptIn(this.inspections, JSON.stringify(paths), () => inspectsValues(this.bundle.chart.templates, paths));
  }

  render(trial: Trial): Promise<TrialOutcome> {
    return this.inTurn(async () => {
      const chart = { ...this.bundle.chart, templates: this.templatesFor(trial) };
      const outputs = await helmTemplate(this.runner, chart, trial, RANDOM_HELPER + lookupHelper(trial.answers));
      return {
        ...(await postRender(this.runner, this.bundle, outputs, trial.agent)),
        marks: [SWITCH_MARK, OPEN_MARK].filter((mark) => outputs.some(({ text }) => text.includes(mark))),
        size: sum(outputs.map(({ text }) => text.length)) + this.bundle.rawSize,
      };
    });
  }

  private templatesFor({ probing, isSecondThrow = false, cluster }: Trial) {
    const replacements: Replacements = {
      ...ANSWERED_LOOKUP,
      ...fixedRandomValues(isSecondThrow),
      ...(cluster.hasEveryApi && { ".APIVersions.Has": { pipe: "or true" } }),
    };
    const templates = (probing && this.probe(probing).templates) || this.bundle.chart.templates;
    const run = [...this.runOn(cluster.isAssumed, templates)];
    return new Map(run.map(([name, text]) => [name, edited(text, callEdits(actionsIn(text), replacements))]));
  }

  private runOn(isAssumed: boolean | undefined, templates: Map<string, string>) {
    return isAssumed ? new Map([...templates, ...this.apiChecks.map((name) => [name, ""] as const)]) : templates;
  }
}
