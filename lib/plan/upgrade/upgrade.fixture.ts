import { outcomesOf, release } from "@/lib/analysis/pending/world.fixture";
import { decodeRevisions } from "@/lib/helm/release";
import { ClusterIndex } from "../cluster-index";
import { baselineOf } from "./baseline";
import { releaseAlone } from "./context";
import { planUpgrade } from "./plan";

/** Plans the release shop/app. With `unread`, its old objects stand in for the cluster. `findings` are the whole warnings. */
export function upgrade({
  from,
  to,
  live = from,
  records = [release("shop/app", from)],
  rendered,
  gaps = [],
  ...more
}) {
  const given = {
    cluster: "fleet-default/prod-1",
    bundle: "app",
    release: { namespace: "shop", name: "app" },
    cause: { code: "new-version" },
    options: {},
    baseline: baselineOf(decodeRevisions(records).records),
    rendered: {
      objects: to,
      hooks: [],
      chart: { metadata: { name: "app" } },
      installedCrds: [],
      uncertain: [],
      unknownFields: [],
      doubts: [],
      ...rendered,
    },
    live: more.unread ? [] : (live ?? []),
    scrub: (text) => text,
    ...more,
  };
  const whole = () => new ClusterIndex({ objects: [...live, ...records], gaps, exhaustive: !gaps.length });
  const now = more.unread || more.reported ? releaseAlone(given) : whole();
  const { plan, warnings, checked, unseen, needsCluster, touchesWhatIsThere } = planUpgrade(given, now);
  return {
    ...plan,
    outcomes: outcomesOf(plan),
    warnings: warnings.map(({ code }) => code),
    findings: warnings,
    checked,
    unseen,
    needsCluster,
    touchesWhatIsThere,
  };
}
