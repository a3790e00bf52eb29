import { setTimeout as sleep } from "node:timers/promises";
import { bundleIdOf } from "@/lib/fleet/deployment-index";
import type { Fleet } from "@/lib/fleet/fleet";
import type { BundleDeployment } from "@/lib/fleet/types";
import { isTerminating } from "@/lib/kube/object";

const LULL_MS = 250;
const LONGEST_MS = 20_000;
const MANY_DEPLOYMENTS = 20;

/** Fleet is about to ask for every deployment of a Bundle that goes. */
export function beginsBurst(fleet: Fleet, deployment: BundleDeployment) {
  const bundle = fleet.bundleOf(deployment);
  return (!bundle || isTerminating(bundle)) && fleet.deploymentsOf(bundleIdOf(deployment)).length > MANY_DEPLOYMENTS;
}

/** Many deletions that arrive at once. Any other work would slow their answers, so it waits for a lull, but not for ever. */
export class Burst {
  private firstAt = Number.NEGATIVE_INFINITY;
  private lastAt = Number.NEGATIVE_INFINITY;

  get isUnderWay() {
    return performance.now() < Math.min(this.lastAt + LULL_MS, this.firstAt + LONGEST_MS);
  }

  begin() {
    this.firstAt = performance.now();
  }

  goOn() {
    this.lastAt = performance.now();
  }

  async passed() {
    while (this.isUnderWay) await sleep(LULL_MS);
  }
}
