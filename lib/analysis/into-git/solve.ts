import { counted, present } from "@/lib/base/collections";
import { placeText } from "@/lib/drift/wording";
import type { DeploymentOptions } from "@/lib/fleet/types";
import type { Values } from "@/lib/helm/yaml";
import { mapValues } from "@/lib/kube/documents";
import type { KubeObject } from "@/lib/kube/object";
import { type BundleToRender, loadBundle } from "@/lib/render/bundle";
import { isHook } from "@/lib/render/hooks";
import { LIMITS } from "@/lib/render/limits";
import { agentOf } from "@/lib/render/post-render";
import { BUDGET_TEXT, type Budget } from "./budget";
import { valuesOfChart } from "./chart-values";
import { pointerTo } from "./edits";
import type { PatchedFiles } from "./file-changes";
import { areProved, expectedOf, type Goal, objectIn } from "./goal";
import { kustomizeWays } from "./kustomizations";
import { changesBetween, weightOf } from "./other-changes";
import { type FileWay, plainWays } from "./overlays";
import type { Place } from "./places";
import type { Remedy } from "./scope";
import type { Site } from "./sites";
import type { TakenPlace } from "./types";
import { type Miss, type Reached, searchValues } from "./value-search";

/** Finds what one cluster needs: Helm values where they do it, and a change to the files for the rest. */

export interface Task {
  site: Site;
  goal: Goal;
  /** With what other clusters of the patch need. */
  files: PatchedFiles;
  /** Those of the clusters that must not change. */
  others: DeploymentOptions[];
  budget: Budget;
  /** Set when no Helm value is to be used, with the reason if it was not asked for. */
  withoutValues?: { reason?: string };
}

export interface Solution extends Omit<Remedy, "placements"> {
  files: PatchedFiles;
  /** By the id of the place. */
  places: Map<string, Omit<TakenPlace, "clusters">>;
}

const SECRET =
  "It holds a secret value, which Holdfast neither shows nor puts into a patch. Set the value where the release gets its secrets, such as the Secret that helm.valuesFrom names, a SealedSecret or an external secret store.";
const NO_FILES = "A HelmOp has no files, so there can be no overlay. Change the chart, or deploy it from a GitRepo.";
const HOOK = "It is a hook, and before v0.15 Fleet does not run kustomize on hooks. Change the chart.";
const NO_WAY = "No change to the bundle's files that Holdfast tried gave the live value.";
const LAST_OBJECT =
  "It is the bundle's only object. To be rid of it, take the bundle out of git or stop targeting the cluster, which Fleet treats as an uninstall.";

function missText(miss: Miss) {
  if (miss.is === "template")
    return "The live value looks like a template, which Fleet or the chart might run, so it is not tried as a Helm value.";
  if (miss.is === "overridden")
    return `The Helm value ${placeText(pointerTo(miss.keys), {}, { areValues: true })} does it, but ${miss.from} sets that value, and wins over helm.values. You can change it there instead.`;
  if (miss.is === "out-of-budget") return `No Helm value was found within the budget of ${BUDGET_TEXT}.`;
  return miss.tried
    ? `No Helm value was found that does it, in ${counted(miss.tried, "render")} of the likeliest.`
    : "No Helm value was found that does it: the chart has none with such a name or such a value.";
}

/** Renders with values that are final, whatever they came from. */
function renderWith({ site, files }: Task, values: Values, way?: FileWay) {
  const { options } = site.desired;
  const patched = way?.files ?? files;
  return site
    .render({
      files: patched.changes.size ? patched.encoded : site.before.files,
      options: {
        ...options,
        helm: { ...options.helm, values, valuesFrom: [] },
        ...(way?.overlay && { yaml: { overlays: [...(options.yaml?.overlays ?? []), way.overlay] } }),
        ...(way?.kustomizeDir && { kustomize: { dir: way.kustomizeDir } }),
      },
    })
    .then(
      ({ objects }) => objects,
      () => undefined,
    );
}

/** Fleet puts each of `templateValues` in the place of a whole top-level value. */
function overridingIn({ desired: { options }, before }: Site) {
  const templated = { from: "helm.templateValues", values: mapValues(options.helm?.templateValues ?? {}, () => true) };
  return [templated, ...(options.helm?.valuesFrom?.length ? before.layers : [])];
}

/** The first that changes nothing else, or else the one that changes the least. */
async function byFiles(task: Task, bundle: BundleToRender, reached: Reached, places: Place[]) {
  const { site, goal, files, others } = task;
  const question = {
    goal,
    places,
    files,
    others,
    options: site.desired.options,
    object: objectIn(goal, reached.objects),
  };
  const isPlain = !bundle.hasOwnChart && !bundle.kustomization;
  const met = goal.places.filter((place) => areProved(goal, [place], reached.objects));
  let best: { way: FileWay; weight: number } | undefined;
  for (const way of isPlain ? plainWays(question) : kustomizeWays(question, bundle.hasOwnChart)) {
    const objects = await renderWith(task, reached.values, way);
    if (!objects || !areProved(goal, [...met, ...places], objects)) continue;
    const changes = changesBetween(expectedOf(goal, places, reached.objects, objects), objects, goal.namespace);
    if (changes.some(({ after }) => !after)) continue;
    if (!best || weightOf(changes) < best.weight) best = { way, weight: weightOf(changes) };
    if (!best.weight) break;
  }
  return best?.way;
}

function obstacleIn({ site, goal }: Task, { hasOwnChart }: BundleToRender, objects: KubeObject[]) {
  const isDeleted = goal.places.some(({ steps, value }) => !steps.length && value === undefined);
  if (isDeleted && objects.length === 1) return LAST_OBJECT;
  if (site.deployment.spec?.helmChartOptions) return NO_FILES;
  const object = objectIn(goal, objects);
  return hasOwnChart && object && isHook(object) && !agentOf(site.before.upgrade).hasHelm4 ? HOOK : undefined;
}

export async function solve(task: Task): Promise<Solution> {
  const { site, goal, files, budget, withoutValues } = task;
  const { before, desired, deployment } = site;
  const bundle = await loadBundle(
    { bundle: deployment.metadata.name, files: before.files, options: desired.options },
    LIMITS,
  );
  const chart = bundle.hasOwnChart ? valuesOfChart(bundle.chart.files) : { defaults: {}, read: [] };
  const { values } = before;
  const start = {
    edits: [],
    values,
    objects: (files.changes.size && (await renderWith(task, values))) || before.objects,
  };
  const search = {
    goal,
    chart,
    start,
    overriding: overridingIn(site),
    render: (tried: Values) => renderWith(task, tried),
    spend: () => budget.spend(),
  };
  const obstacle = obstacleIn(task, bundle, start.objects);
  const searches = bundle.hasOwnChart && !withoutValues && obstacle !== LAST_OBJECT;
  const { reached, misses } = searches
    ? await searchValues(search)
    : { reached: start, misses: new Map<Place, Miss>() };
  const isIn = (objects: KubeObject[], place: Place) => areProved(goal, [place], objects);
  const rest = goal.places.filter((place) => !isIn(reached.objects, place));
  const way = rest.length && !obstacle ? await byFiles(task, bundle, reached, rest) : undefined;

  function outcomeAt(place: Place): Pick<TakenPlace, "by" | "reason"> {
    if (isIn(before.objects, place)) return { by: "git" };
    if (isIn(start.objects, place)) return { by: "file" };
    if (!rest.includes(place)) return { by: "values" };
    const miss = misses.get(place);
    const reasons = present([miss ? missText(miss) : withoutValues?.reason, !way && (obstacle ?? NO_WAY)]);
    return { by: way?.by, reason: reasons.join(" ") || undefined };
  }
  return {
    edits: reached.edits,
    defaults: chart.defaults,
    overlay: way?.overlay,
    kustomizeDir: way?.kustomizeDir,
    files: way?.files ?? files,
    places: new Map([
      ...goal.places.map((place) => [place.id, { text: place.text, ...outcomeAt(place) }] as const),
      ...goal.secretPlaces.map(({ id, text }) => [id, { text, reason: SECRET }] as const),
    ]),
  };
}
