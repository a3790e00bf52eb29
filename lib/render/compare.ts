import jsonPatch from "fast-json-patch";
import { groupBy, unique } from "@/lib/base/collections";
import type { Rendered } from "@/lib/helm/rendering";
import { groupOf, type KubeObject } from "@/lib/kube/object";
import { isAtOrBelow } from "@/lib/kube/pointer";
import { hookRecord } from "./hooks";
import { digest } from "./memo";
import type { Deployed } from "./post-render";

/** What the agent would deploy if something that is not known were otherwise. */
export interface Alternative {
  deployed: Pick<Deployed, "objects" | "hooks">;
  /** Completes "It depends on …". */
  cause: string;
  /** The possible cluster or agent that it is for. Unlike chance or a lookup, that is the same for the next version. */
  on?: unknown;
  /** Only which objects it lacks counts. */
  isPartial?: boolean;
  /** Its objects stand for those at the same place, whatever their names. */
  isRenamed?: boolean;
}

type Base = { deployed: Deployed; on: unknown };

const identity = ({ apiVersion, kind, metadata }: KubeObject) =>
  JSON.stringify([groupOf(apiVersion), kind, metadata.namespace, metadata.name]);

export function lacking(objects: KubeObject[], among: KubeObject[]) {
  const present = new Set(among.map(identity));
  return objects.filter((object) => !present.has(identity(object)));
}

const haveSameKinds = (a: KubeObject[], b: KubeObject[]) =>
  `${a.map(({ kind }) => kind)}` === `${b.map(({ kind }) => kind)}`;

function uncertainObjects(
  { deployed: { objects: base }, on: baseOn }: Base,
  alternatives: Alternative[],
): Rendered["uncertain"] {
  const found = alternatives.flatMap(({ deployed: { objects }, cause, on, isPartial, isRenamed }) => {
    const added = isPartial || (isRenamed && haveSameKinds(base, objects)) ? [] : lacking(objects, base);
    const reason = `Whether it is deployed, or under which name, depends on ${cause}.`;
    return [...lacking(base, objects), ...added].map((object) => ({ object, reason, on }));
  });
  const tried = [baseOn, ...alternatives.flatMap(({ on }) => on ?? [])];
  return [...groupBy(found, ({ object }) => identity(object)).values()].map((differing) => {
    const [{ object, reason }] = differing;
    const where = differing.map(({ on }) => on);
    const condition = where.every(Boolean) ? digest([tried, base.includes(object), where]) : undefined;
    return { object, reason, condition };
  });
}

/** Each object's counterpart. Of two with one name, the second stands for the second. */
function counterparts(objects: KubeObject[], others: KubeObject[]) {
  const byIdentity = groupBy(others, identity);
  return objects.map((object) => byIdentity.get(identity(object))?.shift());
}

/** Chance is compared first. Where a lookup may supply a value, it is not sure to be made anew. */
function stillRandom(random: string[], differing: string[], { isRenamed, cause }: Alternative) {
  if (isRenamed) return differing;
  return cause.includes("lookup") ? random.filter((path) => !differing.includes(path)) : random;
}

/** One entry for each object. A cause is named only if it adds a field, since chance shows in every comparison. */
function unknownFields(objects: KubeObject[], sides: (Alternative & { others: (KubeObject | undefined)[] })[]) {
  return objects.flatMap((object, index) => {
    const paths: string[] = [];
    const causes = new Set<string>();
    let random: string[] = [];
    for (const side of sides) {
      const { cause, others } = side;
      const other = others[index];
      const differing = other ? jsonPatch.compare(object, other).map(({ path }) => path) : [""];
      const further = differing.filter((path) => !paths.some((known) => isAtOrBelow(path, known)));
      paths.push(...unique(further));
      random = stillRandom(random, differing, side);
      if (further.length) causes.add(cause);
    }
    return paths.length
      ? [{ object, paths: paths.sort(), random, reason: `It depends on ${[...causes].join(", and on ")}.` }]
      : [];
  });
}

/** What holds in every alternative, and what does not. A hook that may run is listed, and is unknown as a whole. */
export function compared(first: Base, alternatives: Alternative[]) {
  const base = first.deployed;
  const uncertain = uncertainObjects(first, alternatives);
  const objects = lacking(
    base.objects,
    uncertain.map(({ object }) => object),
  );
  const whole = alternatives.filter(({ isPartial }) => !isPartial);
  const isPaired = ({ isRenamed, deployed }: Alternative) => isRenamed && haveSameKinds(base.hooks, deployed.hooks);
  const hooks = [...base.hooks];
  const unknownHooks: Rendered["unknownFields"] = [];
  for (const { deployed, cause } of whole.filter((it) => !isPaired(it))) {
    const added = lacking(deployed.hooks, hooks);
    hooks.push(...added);
    unknownHooks.push(...added.map((object) => ({ object, paths: [""], reason: `It depends on ${cause}.` })));
  }
  const objectSides = whole.map((it) => ({ ...it, others: counterparts(objects, it.deployed.objects) }));
  const hookSides = whole.map((it) => ({
    ...it,
    others: isPaired(it) ? it.deployed.hooks : counterparts(base.hooks, it.deployed.hooks),
  }));
  return {
    objects,
    hooks: hooks.map(hookRecord),
    installedCrds: base.installedCrds,
    uncertain,
    unknownFields: [...unknownFields(objects, objectSides), ...unknownFields(base.hooks, hookSides), ...unknownHooks],
  };
}
