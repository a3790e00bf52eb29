import { stringify } from "yaml";
import { DAY_MS } from "@/lib/base/time";
import { GATE_WATCHES } from "@/lib/cluster/gate-records";
import { openLive } from "@/lib/cluster/open";
import { CLAIMS } from "@/lib/kube/resources";
import { owner } from "@/lib/policy/visitor";
import { Dashboard } from "@/lib/server/dashboard/dashboard";
import { declareFreeze } from "@/lib/server/dashboard/freezes";
import { DEFAULT_WORKSPACE } from "../fleet/layout";
import { bundlesIn } from "../stand-in/apply";
import { until } from "../system/wait";
import type { Sandbox } from "../types";
import { readRepos } from "./repos";

const USER = "admin";
const MISTAKE = "notes";

/** What was done in Holdfast before the demo's visitor came. */
export class Admin {
  private constructor(
    private readonly sandbox: Sandbox,
    private readonly dashboard: Dashboard,
  ) {}

  static async open(sandbox: Sandbox) {
    const { source } = await openLive({ kubeconfig: sandbox.kubeconfig }, GATE_WATCHES);
    return new Admin(sandbox, new Dashboard({ source, name: "management", live: { source, user: USER } }));
  }

  /** Approves the deletion of `notes`, so that the demo has a recovery point to restore. */
  async approveByMistake() {
    const { dashboard, sandbox } = this;
    await until(`${MISTAKE} to be approved`, async () => {
      const [row] = (await dashboard.deletions(new URLSearchParams({ q: MISTAKE, state: "held" }))).rows;
      const items = row ? (await dashboard.deletion(row.id)).items : [];
      const isPlanned = items.length > 0 && items.every(({ plans }) => plans[0]?.recovery?.by === "holdfast");
      return (
        isPlanned &&
        dashboard.decide({ verdict: "approve", reason: "Nobody uses it any more", items, confirm: [MISTAKE] })
      );
    });
    const claims = () => sandbox.cluster("prod-1").client.list(CLAIMS, { namespace: MISTAKE });
    await until(`${MISTAKE} to be uninstalled`, async () => !(await claims()).length);
  }

  freezeBanners() {
    const end = new Date(Date.now() + 2 * DAY_MS).toISOString();
    const freeze = { workspace: DEFAULT_WORKSPACE, releases: ["banners"], reason: "The sale is still on", until: end };
    return until("the freeze", () => declareFreeze(this.dashboard.setup, owner(USER), freeze));
  }

  /** Sends what `holdfast review` would. */
  reviewPullRequest() {
    const repo = readRepos().marketingProposed;
    const bundles = bundlesIn(repo).map((bundle) => stringify(bundle));
    const request = {
      gitRepos: [{ id: `${repo.workspace}/${repo.name}`, bundles: bundles.join("---\n") }],
      commit: repo.commit,
      title: "Retire the newsletter",
      url: "https://git.example.com/marketing/pull/42",
    };
    return this.dashboard.reviews.plan(request, owner("ci"));
  }

  close() {
    this.dashboard.close();
  }
}
