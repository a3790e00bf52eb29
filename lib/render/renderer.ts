import type { BundleFile } from "@/lib/fleet/types";
import type { Rendering } from "@/lib/helm/rendering";
import { defaultCredentials, secretLeaves } from "@/lib/masking/secret-values";
import { loadBundle } from "./bundle";
import { failureText } from "./failure-text";
import { Interrupted, isRefusal, LIMITS, MIB, type RenderLimits } from "./limits";
import { LookupResolver } from "./lookup-resolver";
import { digest, Memo } from "./memo";
import { renderWithLookups } from "./render-with-lookups";
import { Runner } from "./runner";
import { LoadedBundle, type Trial, type TrialOutcome } from "./trial";
import type { RenderInput } from "./types";

const digests = new WeakMap<BundleFile[], string>();

/** All that decides which files are rendered, and how. */
function bundleKey({ bundle, files, options: { helm, kustomize, yaml } }: RenderInput) {
  if (!digests.has(files)) digests.set(files, digest(files));
  const { chart, repo, version, skipSchemaValidation } = helm ?? {};
  return [bundle, digests.get(files), chart, repo, version, skipSchemaValidation, kustomize?.dir, yaml?.overlays];
}

/** Renders what Fleet's agent would deploy. Results share their objects, so nobody may change them. */
export class Renderer {
  private readonly runner: Runner;
  private readonly bundles: Memo<LoadedBundle>;
  private readonly outcomes: Memo<TrialOutcome>;

  /** `onInterrupted` hears of each failure that may not happen on another machine, or at another time. */
  constructor(
    limits: Partial<RenderLimits> = {},
    private readonly onInterrupted?: (bundle: string, failure: string) => void,
  ) {
    this.runner = new Runner({ ...LIMITS, ...limits });
    const bytes = (this.runner.limits.cacheMib / 2) * MIB;
    this.bundles = new Memo(bytes, ({ bundle }) => bundle.size);
    this.outcomes = new Memo(bytes, ({ size }) => size);
  }

  /** Never rejects. */
  async render(input: RenderInput): Promise<Rendering> {
    const { runner } = this;
    const secrets = [input.secrets, secretLeaves(input.values, false)];
    let resolver: LookupResolver | undefined;
    const values: unknown[] = [input.values];
    const masked = (error: unknown) => failureText(error, secrets.flat(), values);
    try {
      const key = bundleKey(input);
      const loaded = await this.bundles.get(
        key,
        async () => new LoadedBundle(await loadBundle(input, runner.limits), runner),
      );
      const renderOnce = (trial: Trial) => this.outcomes.get([key, trial], () => loaded.render(trial));
      resolver = new LookupResolver(renderOnce, input.lookup, runner.limits.lookups);
      secrets.push(resolver.secrets, defaultCredentials(loaded.bundle.chart.record.values));
      values.push(loaded.bundle.chart.record.values);
      return await renderWithLookups(loaded, input, resolver, masked);
    } catch (error) {
      const failure = masked(error);
      if (error instanceof Interrupted) this.onInterrupted?.(input.bundle, failure);
      return { failure, isRefusal: isRefusal(error) && resolver?.unanswered.size === 0 };
    }
  }
}
