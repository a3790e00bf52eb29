import { isDeepStrictEqual } from "node:util";
import { counted, groupBy, someOf, unique } from "@/lib/base/collections";
import { messageOf } from "@/lib/base/errors";
import { overlap } from "@/lib/drift/rules/match";
import type { ObjectId } from "@/lib/drift/types";
import { mergedOptions } from "@/lib/fleet/options";
import type { Bundle } from "@/lib/fleet/types";
import { idOf } from "@/lib/kube/object";
import { Masker } from "@/lib/masking/masker";
import { worstRisk } from "@/lib/plan/impact";
import type { Plan } from "@/lib/plan/types";
import type { Found } from "../drift-scan/found";
import type { ClusterPlacement } from "../forecast/what-if/moves";
import type { Budget } from "./budget";
import { pointerTo } from "./edits";
import { areProved, expectedOf, type Goal, isAt, objectIn } from "./goal";
import { changesBetween, otherChangesText } from "./other-changes";
import { keysIn, type Place } from "./places";
import { deploymentOn, desiredOn, placementsOf, type Render, type Site, type Tools } from "./sites";
import type { Solution } from "./solve";
import type { GitPatch } from "./types";

/** Puts the patched bundle through Fleet's own steps, from its targets on, and compares what comes out. */

/** Of the chosen clusters, and of the others. */
const MOST_RENDERED = 20;
/** Past this many, a cluster that gets the very input of a rendered one is not rendered itself. */
const MOST_RENDERED_ALIKE = 5;

/** Chosen clusters that have the same targets. The solution was found on the first. */
export interface Variant {
  members: { placement: ClusterPlacement; found: Found }[];
  solution: Solution;
}

export interface Claim {
  tools: Tools;
  budget: Budget;
  siteOf(placement: ClusterPlacement): Promise<Site>;
  patched: Bundle;
  changesFiles: boolean;
  variants: Variant[];
  others: ClusterPlacement[];
}

export interface Proof {
  /** Chosen clusters whose render has the live values. */
  rendered: string[];
  /** Chosen clusters that get the same files and values as one of those. */
  alike: string[];
  /** Chosen clusters whose render does not have them. */
  failed: string[];
  /** Other clusters that render as before, and those that change. */
  othersRendered: string[];
  othersChanged: string[];
  changes: { object: ObjectId; text: string; cluster: string }[];
  doubts: string[];
}

export const noProof = (): Proof => ({
  rendered: [],
  alike: [],
  failed: [],
  othersRendered: [],
  othersChanged: [],
  changes: [],
  doubts: [],
});

const optionsOf = ({ fleet }: Tools, { bundle, targets }: ClusterPlacement) =>
  mergedOptions(bundle, targets, fleet.version);

/** Whether each cluster with these options is given the same values. */
function isSameEverywhere(tools: Tools, placement: ClusterPlacement) {
  const { values, templateValues, valuesFrom } = optionsOf(tools, placement).helm ?? {};
  return !templateValues && !valuesFrom && !/\$\{|global\.fleet\.clusterLabels\./.test(JSON.stringify(values ?? {}));
}

function doubtsIn({ upgrade: { rendered } }: Render, goal: Goal, places: Place[]) {
  const object = objectIn(goal, rendered.objects);
  const paths = places.map(({ steps }) => pointerTo(keysIn(object, steps)));
  const unknown = rendered.unknownFields.filter(
    (field) => isAt(goal, field.object) && field.paths.some((path) => paths.some((it) => overlap(it, path))),
  );
  return [
    ...rendered.doubts,
    ...unknown.map(({ reason }) => `The value that is rendered there is not certain. ${reason}`),
    ...rendered.uncertain.map(
      ({ object, reason }) => `${object.kind} ${object.metadata.name} could not be compared. ${reason}`,
    ),
    ...(rendered.dryRun ? ["The chart refuses the dry run that Fleet's agent makes before it deploys."] : []),
  ];
}

class Proving {
  private readonly proof = noProof();
  private readonly after: Map<string, ClusterPlacement>;
  private readonly skipped: string[] = [];

  constructor(private readonly claim: Claim) {
    const placements = placementsOf(claim.tools.fleet, claim.patched);
    this.after = new Map(placements.map((placement) => [idOf(placement.cluster), placement]));
  }

  async run() {
    const { variants, others } = this.claim;
    for (const { members, solution } of variants)
      for (const first of members.slice(0, 1)) await this.onChosen(first, solution);
    for (const variant of variants) await this.onTheRest(variant);
    const known = [...others, ...variants.flatMap(({ members }) => members.map(({ placement }) => placement))];
    const before = new Set(known.map(({ cluster }) => idOf(cluster)));
    this.proof.othersChanged.push(
      ...[...this.after.keys()].filter((cluster) => !before.has(cluster)),
      ...others.filter((it) => !this.keepsOptions(it)).map(({ cluster }) => idOf(cluster)),
    );
    if (this.claim.changesFiles) await this.onOthers();
    if (this.skipped.length)
      this.proof.doubts.push(
        `It was not rendered for ${someOf(this.skipped)}. They may get other values, and one patch is rendered for at most ${MOST_RENDERED} chosen and ${MOST_RENDERED} other clusters, in the time that a page waits.`,
      );
    return { ...this.proof, doubts: unique(this.proof.doubts) };
  }

  private keepsOptions(placement: ClusterPlacement, like = placement) {
    const after = this.after.get(idOf(placement.cluster));
    return after && isDeepStrictEqual(optionsOf(this.claim.tools, after), optionsOf(this.claim.tools, like));
  }

  private mayRender(count: number) {
    return count < MOST_RENDERED && this.claim.budget.hasTimeFor("proof");
  }

  private async onTheRest({ members: [first, ...rest], solution }: Variant) {
    const { proof, claim } = this;
    const model = first && proof.rendered.includes(first.found.cluster) && this.after.get(first.found.cluster);
    for (const member of rest) {
      // The rows of an object that is in no manifest do not go by its content.
      const isAlike =
        model &&
        member.found.finding.state !== "extra" &&
        isSameEverywhere(claim.tools, model) &&
        this.keepsOptions(member.placement, model);
      const count = proof.rendered.length + proof.failed.length;
      if (this.mayRender(count) && !(isAlike && count >= MOST_RENDERED_ALIKE)) await this.onChosen(member, solution);
      else (isAlike ? proof.alike : this.skipped).push(member.found.cluster);
    }
  }

  /** What the chart says when it refuses values that an edit by hand chose is not repeated. */
  private async renderAfter(site: Site) {
    const placement = this.after.get(site.cluster);
    const rendering = placement && desiredOn(this.claim.tools, placement).then(site.render);
    return rendering?.catch(() => undefined);
  }

  private async open(placement: ClusterPlacement) {
    return this.claim.siteOf(placement).catch((error) => {
      this.proof.doubts.push(`The bundle could not be rendered for ${idOf(placement.cluster)}. ${messageOf(error)}`);
      return undefined;
    });
  }

  private async onChosen({ placement, found }: Variant["members"][number], solution: Solution) {
    const site = await this.open(placement);
    if (!site) return;
    const { cluster, before } = site;
    const [goal, after] = await Promise.all([site.goalFor(found), this.renderAfter(site)]);
    const isTaken = ({ id }: Place) => solution.places.get(id)?.by;
    const places = goal.places.filter(isTaken);
    const isProved = after && !goal.secretPlaces.some(isTaken) && areProved(goal, places, after.objects);
    (isProved ? this.proof.rendered : this.proof.failed).push(cluster);
    if (!after) return;
    const met = goal.places.filter((place) => areProved(goal, [place], after.objects));
    const changes = changesBetween(expectedOf(goal, met, before.objects, after.objects), after.objects, goal.namespace);
    const masker = new Masker([...before.allSecrets, ...after.allSecrets]);
    this.proof.changes.push(...otherChangesText(changes, masker, found.finding.live).map((it) => ({ ...it, cluster })));
    this.proof.doubts.push(...doubtsIn(after, goal, places).map(after.upgrade.scrub));
  }

  /** All clusters get the same files, so a change to those needs a render for each set of options. */
  private async onOthers() {
    const { tools, others } = this.claim;
    for (const group of groupBy(others, (it) => JSON.stringify(optionsOf(tools, it))).values()) {
      const deployed = group.filter((it) => deploymentOn(tools.fleet, it));
      const isRead = ({ cluster }: ClusterPlacement) => tools.source.cluster(idOf(cluster)).state === "read";
      const placement = deployed.find(isRead) ?? deployed[0] ?? group[0];
      const mayRender = this.mayRender(this.proof.othersRendered.length);
      if (!mayRender) this.skipped.push(...group.map(({ cluster }) => idOf(cluster)));
      const site = mayRender && (await this.open(placement));
      if (!site) continue;
      const after = await this.renderAfter(site);
      const { namespace } = site.before.upgrade.release;
      const isSame = after && !changesBetween(site.before.objects, after.objects, namespace).length;
      (isSame ? this.proof.othersRendered : this.proof.othersChanged).push(site.cluster);
    }
  }
}

export const prove = (claim: Claim): Promise<Proof> => new Proving(claim).run();

const MOST_OTHERS_PLANNED = 3;
const MOST_OBJECTS_NAMED = 10;

/** A plan that destroys or breaks something need have no warning. */
function findingsOf({ risk, upgrade, objects, unknowns }: Plan) {
  const harmed = objects
    .filter(({ outcome }) => risk !== "routine" && outcome !== "kept")
    .sort((a, b) => Number(a.outcome === "deleted") - Number(b.outcome === "deleted"))
    .map(({ kind, name, outcome, reason }) => `${kind} ${name} (${outcome}): ${reason}`);
  const unnamed = harmed.splice(MOST_OBJECTS_NAMED).length;
  const more = unnamed ? [`It also affects ${counted(unnamed, "more object")}.`] : [];
  return [...(upgrade?.warnings ?? []).map(({ text }) => text), ...harmed, ...more, ...unknowns];
}

/** What the gate would say of the commit: on one cluster of each variant, and on some others that get a new revision. */
export async function plansOf(claim: Claim, { rendered, othersRendered }: Proof): Promise<GitPatch["plans"]> {
  const { tools, patched, variants } = claim;
  const { source, fleet, planner } = tools;
  const clusters = [
    ...variants.map(({ members }) => members.map(({ found }) => found.cluster).find((it) => rendered.includes(it))),
    ...othersRendered.slice(0, MOST_OTHERS_PLANNED),
  ];
  const planned = placementsOf(fleet, patched)
    .filter(({ cluster }) => clusters.includes(idOf(cluster)))
    .map(async (placement) => {
      const { cluster, deployment } = await claim.siteOf(placement);
      const desired = await desiredOn(tools, placement);
      const { plans } = await planner.plan({ fleet, deployment, desired, read: () => source.cluster(cluster).read() });
      return { cluster, risk: worstRisk(plans), findings: unique(plans.flatMap(findingsOf)) };
    });
  return Promise.all(planned);
}
