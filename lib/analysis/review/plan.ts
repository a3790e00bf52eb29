import { groupBy } from "@/lib/base/collections";
import { bundleIdOf, sourceIdOf } from "@/lib/fleet/fleet";
import { BUNDLES, type BundleDeployment, LABEL } from "@/lib/fleet/types";
import { addressText } from "@/lib/kube/object";
import type { Plan } from "@/lib/plan/types";
import { Renderer } from "@/lib/render/renderer";
import { currentFleet, planDraft } from "../forecast/what-if";
import { BundleContents } from "../forecast/what-if/bundle-contents";
import type { FleetDraft } from "../forecast/what-if/draft";
import { leftOutText } from "../forecast/what-if/left-out";
import { UpgradePlanner } from "../upgrade/planner";
import { digestIn } from "./content";
import { diffsOf } from "./diffs";
import { mergeHeadline } from "./headline";
import { draftOfMerge } from "./merge";
import type { PlanReview, ReviewedChange } from "./types";

/** No `contentDigest` is equal to this, so no approval ahead passes such a change. */
const UNREADABLE = "unreadable";

/** One for all reviews, so that together they keep to its limits, and never take the turn of a held upgrade. */
const renderer = new Renderer();

const notAhead = (plans: Plan[]) =>
  `What follows from an edit of Fleet's own objects cannot be approved ahead, and is decided after the merge: ${leftOutText(plans)}.`;

type Planned = Pick<Awaited<ReturnType<typeof planDraft>>, "deploys" | "losses">;

function changesIn({ after: fleet }: FleetDraft, { deploys, losses }: Planned, contents: BundleContents) {
  const installs = groupBy(
    deploys.filter(({ isNew }) => isNew),
    ({ cluster }) => cluster,
  );
  async function changeOf(
    about: ReviewedChange["about"],
    cluster: string,
    deployment: BundleDeployment,
    plans: Plan[],
  ) {
    const bundle = bundleIdOf(deployment);
    const beside = about === "deletion" ? (installs.get(cluster) ?? []) : [];
    const digests = [bundle, ...beside.map((install) => bundleIdOf(install.deployment))].map(async (id) => [
      id,
      await digestIn(contents, fleet, id, cluster).catch(() => UNREADABLE),
    ]);
    const { namespace, labels } = fleet.find(BUNDLES, bundle)?.metadata ?? {};
    const name = labels?.[LABEL.repo];
    const gitRepo = name ? addressText({ namespace, name }) : sourceIdOf(deployment, LABEL.repo);
    const { uid } = deployment.metadata;
    return { cluster, bundle, gitRepo, about, uid, contents: Object.fromEntries(await Promise.all(digests)), plans };
  }
  return Promise.all([
    ...losses.map(({ deployment, plans }) => changeOf("deletion", fleet.clusterIdOf(deployment), deployment, plans)),
    ...deploys.map(({ cluster, deployment, plans }) => changeOf("upgrade", cluster, deployment, plans)),
  ]);
}

/** Plans the merge of a checkout, and changes nothing. Throws an `InputError` for Bundles that its GitRepos cannot have. */
export const planReview: PlanReview = async (source, { gitRepos }) => {
  const draft = draftOfMerge(await currentFleet(source), gitRepos);
  const planner = new UpgradePlanner(source, renderer);
  const { report, misspelt, setOff, ...planned } = await planDraft(source, planner, draft);
  const diffs = diffsOf(report.plans, (key) => planner.partVersionsOf(key));
  const notes = [...(setOff.length ? [notAhead(setOff)] : []), ...report.notes];
  return {
    report: { ...report, notes, headline: mergeHeadline(report, misspelt), diffs },
    changes: await changesIn(draft, planned, new BundleContents(source)),
    setOff,
  };
};
