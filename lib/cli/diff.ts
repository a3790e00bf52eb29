import { InputError } from "@/lib/base/errors";
import { tellingFirst } from "@/lib/drift/comparison";
import { compareObjects } from "@/lib/drift/object/compare";
import { compareUnder, hidesAbsence } from "@/lib/drift/rules/apply";
import { refOf } from "@/lib/drift/rules/match";
import { ruleProblems } from "@/lib/drift/rules/problems";
import type { Located } from "@/lib/drift/types";
import { compareValues } from "@/lib/drift/values/compare";
import { secretsOfFile, secretsOfObject } from "@/lib/drift/values/file";
import type { KubeObject } from "@/lib/kube/object";
import { Masker } from "@/lib/masking/masker";
import { isHook } from "@/lib/render/hooks";
import { defineCommand, type Flags, switchFlag, valueFlag } from "./command";
import { describe, mismatchOf, type ObjectPair, pairObjects } from "./diff-pairs";
import { type Compared, type DiffResult, diffText, placeIn } from "./diff-text";
import { isStandardInput, readFleetRules, readObjects, readValuesFile } from "./files";
import { print } from "./run";

const OPTIONS = {
  values: switchFlag("Compare two Helm values files instead"),
  "fleet-yaml": valueFlag("Honour the diff.comparePatches of this file"),
  "field-manager": valueFlag("The program that applied the objects. Default: Fleet's agent or Helm"),
  json: switchFlag("Print JSON, which holds no values"),
};

type Files = [desired: string, live: string];

/** With one object in each file, a different one is more likely the wrong file than a missing object. */
function requireSameObject([desired, ...moreDesired]: KubeObject[], [live, ...moreLive]: KubeObject[], files: Files) {
  if (!desired) throw new InputError(`Cannot read ${files[0]}: it holds no object`);
  const mismatch = live && !moreDesired.length && !moreLive.length && mismatchOf(desired, live);
  if (!mismatch) return;
  const [first, second] = [desired, live].map((one, side) => `${files[side]} holds ${one.apiVersion} ${describe(one)}`);
  throw new InputError(`These are not the same object, as they have different ${mismatch}: ${first}, and ${second}.`);
}

const WHOLE = { path: "", desiredPath: "" };
const MISSING: Located = { ...WHOLE, verdict: "drift", reason: "The live file does not have this object." };
const IGNORED: Located = { ...WHOLE, verdict: "ignored", reason: "It is missing, which a rule ignores." };
const ENDED_HOOK: Located = {
  ...WHOLE,
  verdict: "controller",
  reason: "It is a Helm hook, which need not stay on the cluster.",
};
const UNDECLARED: Located = { ...WHOLE, verdict: "added", reason: "The desired file does not have this object." };

async function diffObjects(files: Files, fleetYaml?: string, fieldManager?: string): Promise<DiffResult> {
  const [declared, found] = [await readObjects(files[0]), await readObjects(files[1])];
  const rules = fleetYaml === undefined ? [] : await readFleetRules(fleetYaml);
  requireSameObject(declared, found, files);
  const masker = new Masker([...declared, ...found].map(secretsOfObject));

  function compare({ desired, live }: ObjectPair): Compared {
    if (!desired) return { object: live, left: undefined, right: undefined, differences: [UNDECLARED] };
    if (!live) {
      const differences = [isHook(desired) ? ENDED_HOOK : hidesAbsence(rules, refOf(desired)) ? IGNORED : MISSING];
      return { object: desired, left: undefined, right: undefined, differences };
    }
    const differences = compareUnder(rules, desired, live, (a, b) => compareObjects(a, b, { fieldManager }));
    const [left, right] = masker.objects(desired, live, differences);
    return { object: desired, left, right, differences };
  }
  const pairs = pairObjects(declared, found);
  const withDesired = pairs.flatMap(({ desired, live }) => (desired ? [{ desired, live }] : []));
  return { compared: pairs.map(compare), ruleProblems: ruleProblems(rules, withDesired, { isWholeBundle: false }) };
}

async function diffValues(files: Files): Promise<DiffResult> {
  const [desired, live] = [await readValuesFile(files[0]), await readValuesFile(files[1])];
  const masker = new Masker([desired, live].map(secretsOfFile));
  const [left, right] = [desired, live].map((side) => masker.values(side));
  return { compared: [{ left, right, areValues: true, differences: compareValues(desired, live) }], ruleProblems: [] };
}

async function run(flags: Flags<typeof OPTIONS> & { desired: string; live: string }) {
  const files: Files = [flags.desired, flags.live];
  const { "fleet-yaml": fleetYaml, "field-manager": fieldManager } = flags;
  if ([...files, fleetYaml ?? ""].filter(isStandardInput).length > 1)
    throw new InputError("Only one of the files can be standard input.");
  if (flags.values && (fleetYaml ?? fieldManager) !== undefined)
    throw new InputError("--fleet-yaml and --field-manager are for objects, and have no meaning with --values.");

  const result = await (flags.values ? diffValues(files) : diffObjects(files, fleetYaml, fieldManager));
  const differences = result.compared.flatMap((compared) =>
    tellingFirst(compared.differences).map((difference) => {
      const { path, verdict, reason, by } = difference;
      const object = compared.object && refOf(compared.object);
      return { object, path, place: placeIn(compared, difference), verdict, reason, by };
    }),
  );
  const verdicts = new Set(differences.map(({ verdict }) => verdict));
  const drift = verdicts.has("drift");
  if (flags.json) console.log(JSON.stringify({ drift, differences, ruleProblems: result.ruleProblems }, null, 2));
  else print(diffText(result));
  if (drift) return 1;
  return verdicts.has("unknown") ? 2 : 0;
}

export const diff = defineCommand({
  name: "diff",
  summary: "Compare declared objects with live ones, or two Helm values files. It needs no cluster",
  positionals: {
    desired: "A YAML or JSON file with what was declared. - is standard input",
    live: "The same for what is on the cluster",
  },
  flags: OPTIONS,
  details: "Exit status: 0 no drift, 1 drift, 2 could not tell.",
  run,
});
