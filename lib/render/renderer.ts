import type { Rendering } from "@/lib/helm/rendering";
import { secretLeaves } from "@/lib/helm/secret-values";
import { loadBundle } from "./bundle";
import { helmTemplate } from "./helm";
import { hookRecord } from "./hooks";
import { LIMITS, type Limits } from "./limits";
import { agentOf, postRender } from "./post-render";
import { failureText } from "./redact";
import { Runner } from "./runner";
import type { RenderInput } from "./types";

/** Renders what Fleet's agent would deploy. */
export class Renderer {
  private readonly runner: Runner;

  constructor(limits: Partial<Limits> = {}) {
    this.runner = new Runner({ ...LIMITS, ...limits });
  }

  async render(input: RenderInput): Promise<Rendering> {
    try {
      const bundle = await loadBundle(input, this.runner.limits);
      const capabilities = input.capabilities ?? { kubeVersion: "v1.34.0", apiVersions: [] };
      const setting = { ...input, capabilities, isAssumed: !input.capabilities };
      const outputs = await helmTemplate(this.runner, bundle.chart, setting);
      const { hooks, ...deployed } = await postRender(this.runner, bundle, outputs, agentOf(input));
      const text = [...bundle.chart.templates.values()].join();
      const doubts = /\blookup\b/.test(text) ? ["The chart looks up objects in the cluster."] : [];
      const chart = bundle.chart.record;
      return { ...deployed, hooks: hooks.map(hookRecord), chart, uncertain: [], unknownFields: [], doubts };
    } catch (error) {
      return { failure: failureText(error, [...input.secrets, ...secretLeaves(input.values, false)]) };
    }
  }
}
