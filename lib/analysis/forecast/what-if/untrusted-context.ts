import { isDeepStrictEqual } from "node:util";
import { templateContext } from "@/lib/fleet/options-templating";
import type { Cluster } from "@/lib/fleet/types";
import { isRecord } from "@/lib/kube/documents";
import { childOf } from "@/lib/kube/pointer";
import { Masker } from "@/lib/masking/masker";
import type { StandIns, Variant } from "@/lib/masking/stand-ins";
import { actionsIn } from "@/lib/render/actions";
import { DELIMITERS } from "@/lib/render/values-template";

const masker = new Masker([]);

const WHOLE_CONTEXT = /(?<![\w)$])[.$](?![\w.])/;
const FIELD = /(\b(?:index|get|hasKey)\s+\$?)?\.(Cluster(?:Values|Annotations)(?:\.\w+)*)(?:\s+"([^"\\]*)")?/g;

function hiddenLeaves(tree: unknown, masked: unknown): string[] {
  if (!isRecord(tree) && !Array.isArray(tree)) return tree === masked ? [] : [String(tree)];
  return Object.entries(tree).flatMap(([key, child]) => hiddenLeaves(child, childOf(masked, key)));
}

/** A Cluster as the values templates of a pull request see it: without what Holdfast would mask for a viewer. */
export function untrustedContext(cluster: Cluster, standIns: StandIns) {
  const real = templateContext(cluster);
  const masked = {
    ...real,
    ClusterAnnotations: masker.values(real.ClusterAnnotations),
    ClusterValues: masker.values(real.ClusterValues),
  };
  const hidesAt = (keys: string[]) => {
    const [one, other] = [real, masked].map((tree) => keys.reduce<unknown>(childOf, tree));
    return !isDeepStrictEqual(one, other);
  };
  const secrets = hiddenLeaves(real, masked);
  return {
    secrets,
    with: (variant: Variant) => standIns.within("cluster", real, masked, variant) as object,
    /** In doubt, they do. This decides only whether the plan is in doubt: the stand-ins are given either way. */
    isMissedBy: (texts: string[]) =>
      secrets.length > 0 &&
      texts
        .flatMap((text) => actionsIn(text, DELIMITERS))
        .some(
          ({ code, text }) =>
            WHOLE_CONTEXT.test(code) ||
            [...text.matchAll(FIELD)].some(([, byKey, chain = "", key]) =>
              hidesAt([...chain.split("."), ...(byKey && key ? [key] : [])]),
            ),
        ),
  };
}
