import { SemVer } from "semver";
import { partsOfImage, versionIn } from "./images";
import { type Obstacle, outage, ruleFor, type Setup, type Store, unknown, type VersionRule } from "./store";

/** Stands for the newest release under a tag such as "7". */
const NEWEST = 999;
const NAME_THE_VERSION = "Give the image a tag with its whole version, or check the versions yourself and approve.";

const filled = (version: string, missing: number) =>
  new SemVer([...version.split("."), missing, missing].slice(0, 3).join("."));

/** The extremes of what two versions may stand for. A tag that covers the running version does not lead back from it. */
function readings(from: string, to: string): [SemVer, SemVer][] {
  const coversOld = `${from}.`.startsWith(`${to}.`);
  return [filled(from, 0), filled(from, NEWEST)].flatMap((old): [SemVer, SemVer][] => [
    [old, coversOld ? old : filled(to, 0)],
    [old, filled(to, NEWEST)],
  ]);
}

export function isSameImage(one: string | undefined, other: string | undefined) {
  if (!one || !other) return false;
  const { digest } = partsOfImage(one);
  return one === other || (Boolean(digest) && digest === partsOfImage(other).digest);
}

function versionObstacle(rules: VersionRule[], old: Setup, next: Setup) {
  if (!old.version || !next.version)
    return unknown("Holdfast cannot tell whether the new version reads the old one's data.", NAME_THE_VERSION);
  const found = readings(old.version, next.version).map(
    ([from, to]) => ruleFor(rules, from, to, { old, next })?.obstacle,
  );
  const [first] = found;
  if (first?.risk === "unknown" || found.every((other) => other?.risk === first?.risk)) return first;
  return unknown(
    "Only part of the version is given, so Holdfast cannot tell whether the new version reads the old data.",
    NAME_THE_VERSION,
  );
}

/** Bitnami's images keep data and configuration where the makers' do not. A private registry may hold a copy of either. */
function packagingObstacle({ image: old = "" }: Setup, { image: next = "" }: Setup) {
  const isBitnami = (image: string) => image.includes("bitnami");
  const isPublic = (image: string) => /^([^./]+[/:@]|(docker\.io|quay\.io|ghcr\.io|docker\.elastic\.co)\/)/.test(image);
  if (isBitnami(old) === isBitnami(next) || !isPublic(isBitnami(old) ? next : old)) return undefined;
  return unknown(
    "Only one of the two images is Bitnami's, which has its own folders, user and variables.",
    "Check that the new image finds and may write the old data, and then approve.",
  );
}

const rulesFor = (store: Store, was: Store): VersionRule[] =>
  store === was
    ? store.rules
    : (store.replaces?.[was.name] ?? [
        {
          obstacle: outage(
            `${store.name} does not take over the files of ${was.name}.`,
            "Start it on a new volume, and migrate the data.",
          ),
        },
      ]);

/**
 * What stands in the way of running a store on the data that it, or the store `was`, has written so far. Gives nothing
 * for a change that the store handles by itself. A version may be any text that begins with one, such as "v8.0.4-ubi".
 */
export function obstacleTo(store: Store, old: Setup, next: Setup, was = store): Required<Obstacle> | undefined {
  const from = { ...old, version: versionIn(was, old.version) };
  const to = { ...next, version: versionIn(store, next.version) };
  const isSame = isSameImage(old.image, next.image);
  const found = [
    isSame ? undefined : versionObstacle(rulesFor(store, was), from, to),
    isSame ? undefined : packagingObstacle(old, next),
    store === was ? store.setupObstacle?.(from, to) : undefined,
  ];
  const worst = found.find((obstacle) => obstacle?.risk === "outage") ?? found.find(Boolean);
  return worst && { ...worst, link: worst.link ?? store.guide };
}
