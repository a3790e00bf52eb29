import { type Group, groupBy, present, someOf } from "@/lib/base/collections";
import { messageOf } from "@/lib/base/errors";
import { keptIn } from "@/lib/base/memo";
import type { Source } from "@/lib/cluster/source";
import { mergedOptions } from "@/lib/fleet/options";
import { BUNDLES, type Bundle, CLUSTERS } from "@/lib/fleet/types";
import { idOf } from "@/lib/kube/object";
import { valueAt } from "@/lib/kube/pointer";
import { Unpacker } from "@/lib/render/files";
import { LIMITS } from "@/lib/render/limits";
import type { Found } from "../drift-scan/found";
import { BundleContents } from "../forecast/what-if/bundle-contents";
import { DesiredVersions } from "../forecast/what-if/desired-versions";
import type { ClusterPlacement } from "../forecast/what-if/moves";
import type { UpgradePlanner } from "../upgrade/planner";
import { answerOf, noPatch, placesOf } from "./answer";
import { Budget } from "./budget";
import { PatchedFiles } from "./file-changes";
import { takenDifferences } from "./goal";
import { originOf, sharingFolder } from "./origin";
import { type Claim, noProof, plansOf, prove, type Variant } from "./proof";
import { refusalOf } from "./refusals";
import { adoptionDoubts, notesOf, proofText, renderedAlreadyText, sharingDoubts } from "./remarks";
import { MOST_NEW_TARGETS, patchedSpec, specPatchOf } from "./scope";
import { openSite, placementsOf, type Site, type Tools } from "./sites";
import { solve, type Task } from "./solve";
import type { GitPatch } from "./types";
import { writtenPatch } from "./written-patch";

/** Finds the patch that makes one row's drift permanent on some of its clusters, and proves it. It writes nothing. */

const MOST_VARIANTS = 10;
const NOT_SCOPED = "A Helm value does it, but not from where it could be set for these clusters.";

const ON_SNAPSHOT = "All of this was rendered from the snapshot, in which secret values may be masked.";

export interface GitRequest {
  chosen: Group<Found>;
  /** All of the bundle's drift, which a deploy may undo. */
  drift: Found[];
  withoutValues?: boolean;
  isSnapshot: boolean;
}

class Drafting {
  private readonly sites = new Map<string, Promise<Site>>();
  private readonly groups: Group<Variant["members"][number]>[];
  private readonly secretLines: string[] = [];
  private readonly others: ClusterPlacement[];
  private readonly blindSpots: string[];
  private readonly sharing: ReturnType<typeof sharingFolder>;
  private readonly isPartlySeen: boolean;

  constructor(
    private readonly tools: Tools,
    private readonly bundle: Bundle,
    private readonly request: GitRequest,
    private readonly budget: Budget,
  ) {
    const placements = new Map(placementsOf(tools.fleet, bundle).map((it) => [idOf(it.cluster), it]));
    const members = request.chosen.map((found) => {
      const placement = placements.get(found.cluster);
      if (!placement) throw new Error(`The bundle no longer targets ${found.cluster}`);
      return { placement, found };
    });
    for (const { cluster } of request.chosen) placements.delete(cluster);
    this.others = [...placements.values()];
    const indexes = ({ targets }: ClusterPlacement) => `${targets.map((it) => bundle.spec?.targets?.indexOf(it))}`;
    this.groups = [...groupBy(members, ({ placement }) => indexes(placement)).values()];
    if (this.groups.length > MOST_VARIANTS)
      throw new Error(
        `These clusters have ${this.groups.length} different targets, and one patch covers at most ${MOST_VARIANTS}. Choose fewer clusters`,
      );
    this.blindSpots = tools.source.limits?.blindSpots() ?? [];
    this.sharing = sharingFolder(tools.fleet, bundle);
    this.isPartlySeen = this.blindSpots.length + this.sharing.length > 0;
  }

  async patch(): Promise<GitPatch> {
    let draft = await this.draft(this.request.withoutValues ? {} : undefined);
    const fails = ({ proof }: typeof draft) => proof.failed.length + proof.othersChanged.length > 0;
    if (fails(draft) && draft.claim.variants.some(({ solution }) => solution.edits.length)) {
      const second = await this.draft({ reason: NOT_SCOPED });
      if (second.isChange && !fails(second)) draft = second;
    }
    return this.answer(draft);
  }

  private readonly siteOf = (placement: ClusterPlacement) =>
    keptIn(this.sites, idOf(placement.cluster), () => openSite(this.tools, placement));

  private async solved(withoutValues: Task["withoutValues"]) {
    const { tools, bundle, budget } = this;
    const others = this.others.map(({ targets }) => mergedOptions(bundle, targets, tools.fleet.version));
    const variants: Variant[] = [];
    let files = new PatchedFiles(new Map());
    for (const members of this.groups) {
      const site = await this.siteOf(members[0].placement);
      if (!variants.length) files = new PatchedFiles(new Unpacker(LIMITS).decode(site.before.files));
      // Clusters that cannot be seen may well have these very options.
      const unseen = this.isPartlySeen ? [site.desired.options] : [];
      const goal = await site.goalFor(members[0].found);
      const solution = await solve({ site, goal, files, others: [...others, ...unseen], budget, withoutValues });
      this.secretLines.push(...goal.secretLines);
      files = solution.files;
      variants.push({ members, solution });
    }
    return { variants, files };
  }

  private async draft(withoutValues: Task["withoutValues"]) {
    const { tools, bundle, budget, others, siteOf, isPartlySeen } = this;
    const { variants, files } = await this.solved(withoutValues);
    const spec = specPatchOf(
      { bundle, version: tools.fleet.version, others, clusters: tools.fleet.all(CLUSTERS), isPartlySeen },
      variants.map(({ members, solution }) => ({ ...solution, placements: members.map(({ placement }) => placement) })),
    );
    if (spec.added.length > MOST_NEW_TARGETS)
      throw new Error(
        `These clusters would need ${spec.added.length} entries of their own, and the limit is ${MOST_NEW_TARGETS}. Give them a label and an entry that selects it, and ask again`,
      );
    const changesFiles = files.changes.size > 0;
    const patched = { ...bundle, spec: { ...patchedSpec(spec), ...(changesFiles && { resources: files.encoded }) } };
    const claim: Claim = { tools, budget, siteOf, patched, changesFiles, variants, others };
    const isChange = placesOf(variants).some(({ by }) => by && by !== "git");
    return { claim, spec, files, isChange, proof: isChange ? await prove(claim) : noProof() };
  }

  private async answer({ claim, spec, files, isChange, proof }: Awaited<ReturnType<Drafting["draft"]>>) {
    const { tools, bundle, budget, others, sharing } = this;
    const { chosen, drift } = this.request;
    const places = placesOf(claim.variants);
    const without = (summary: string) => ({
      ...noPatch(summary, budget),
      places: places.map((it) => (it.by === "git" ? it : { ...it, by: undefined })),
    });
    if (!isChange)
      return without(
        places.length && places.every(({ by }) => by)
          ? renderedAlreadyText(chosen)
          : "There is no patch for this drift.",
      );
    if (proof.othersChanged.length)
      return without(`There is no patch: the one that was found would also change ${someOf(proof.othersChanged)}.`);
    if (proof.failed.length && !proof.rendered.length)
      return without(
        "There is no patch: what was found does not give the live values when it goes through Fleet's targets and templates.",
      );
    const sites = await Promise.allSettled(this.sites.values());
    const renders = sites.flatMap((site) => (site.status === "fulfilled" ? [site.value.before] : []));
    const { finding } = chosen[0];
    const origin = originOf(tools.fleet, bundle);
    const { changesHeldOptions, ...written } = writtenPatch({
      origin,
      bundle,
      spec,
      files,
      secrets: [
        { paths: [], fromSecrets: [], credentials: this.secretLines },
        ...renders.flatMap(({ allSecrets }) => allSecrets),
      ],
      shown:
        finding.state === "extra"
          ? finding.live
          : takenDifferences(finding).flatMap(({ livePath }) => (livePath ? [valueAt(finding.live, livePath)] : [])),
      isSnapshot: this.request.isSnapshot,
      rendered: renders.map(({ values }) => values),
    });
    const changesFiles = claim.changesFiles || changesHeldOptions;
    const redeployedOthers = changesFiles ? others.length : 0;
    const failed =
      proof.failed.length > 0 &&
      `On ${someOf(proof.failed)}, the patched bundle does not give the live values. Make a patch of its own for ${proof.failed.length > 1 ? "those" : "that cluster"}.`;
    return answerOf(bundle, budget, {
      ...written,
      where: origin.where,
      places,
      changes: proof.changes,
      proof: present([...proofText(proof, claim, changesFiles), this.request.isSnapshot && ON_SNAPSHOT]),
      doubts: present([
        failed,
        ...proof.doubts,
        ...adoptionDoubts(chosen),
        ...sharingDoubts(tools.fleet, sharing, chosen),
        ...this.blindSpots,
      ]),
      notes: [
        ...notesOf({ chosen, drift, spec, sharing, redeployedOthers, isPartial: places.some(({ by }) => !by) }),
        ...written.notes,
      ],
      plans: await plansOf(claim, proof),
    });
  }
}

/** Never rejects. What cannot be read or rendered gives no patch, and says why. */
export async function intoGit(source: Source, planner: UpgradePlanner, request: GitRequest): Promise<GitPatch> {
  const budget = new Budget();
  const [found] = request.chosen;
  const refusal = request.chosen.map(refusalOf).find(Boolean);
  if (refusal) return noPatch(refusal, budget);
  const fleet = source.fleet();
  const stored = fleet.find(BUNDLES, found.bundle);
  if (!stored) return noPatch("The bundle is gone, so there is nothing in git to change.", budget);
  if (source.limits && !source.limits.covers(stored.metadata.namespace))
    return noPatch("The bundle belongs to a workspace in which you may not view.", budget);
  try {
    const bundle = await new BundleContents(source).withValues(stored);
    const tools = { source, fleet, planner, versions: new DesiredVersions(source) };
    return await new Drafting(tools, bundle, request, budget).patch();
  } catch (error) {
    return noPatch(`No patch could be made. ${messageOf(error).replace(/(?<![.!?])$/, ".")}`, budget);
  }
}
