import { InputError } from "@/lib/base/errors";
import { tellingFirst } from "@/lib/drift/comparison";
import { compareObjects } from "@/lib/drift/object/compare";
import { compareUnder } from "@/lib/drift/rules/apply";
import { ruleProblems } from "@/lib/drift/rules/problems";
import { compareValues } from "@/lib/drift/values/compare";
import { secretsOfFile, secretsOfObject } from "@/lib/drift/values/file";
import type { KubeObject } from "@/lib/kube/object";
import { kindKey } from "@/lib/kube/object-keys";
import { Masker } from "@/lib/masking/masker";
import { defineCommand, type Flags, switchFlag, valueFlag } from "./command";
import { describe, isStandardInput, readFleetRules, readObject, readValuesFile } from "./diff-files";
import { type DiffResult, diffText } from "./diff-text";
import { print } from "./run";

const OPTIONS = {
  values: switchFlag("Compare two Helm values files instead"),
  "fleet-yaml": valueFlag("Honour the diff.comparePatches of this file"),
  "field-manager": valueFlag("The program that applied the objects. Default: Fleet's agent or Helm"),
  json: switchFlag("Print JSON, which holds no values"),
};

type Files = [desired: string, live: string];

function mismatchOf(desired: KubeObject, live: KubeObject) {
  if (kindKey(desired) !== kindKey(live)) return "kinds";
  const [ours, theirs] = [desired.metadata, live.metadata];
  const isGenerated =
    ours.name === (ours as { generateName?: string }).generateName && theirs.name.startsWith(ours.name);
  if (ours.name !== theirs.name && !isGenerated) return "names";
  return ours.namespace && theirs.namespace && ours.namespace !== theirs.namespace ? "namespaces" : undefined;
}

async function diffObjects(files: Files, fleetYaml?: string, fieldManager?: string): Promise<DiffResult> {
  const [declared, live] = [await readObject(files[0]), await readObject(files[1])];
  const rules = fleetYaml === undefined ? [] : await readFleetRules(fleetYaml);
  const mismatch = mismatchOf(declared, live);
  if (mismatch) {
    const [first, second] = [declared, live].map(
      (one, side) => `${files[side]} holds ${one.apiVersion} ${describe(one)}`,
    );
    throw new InputError(`These are not the same object, as they have different ${mismatch}: ${first}, and ${second}.`);
  }
  // Helm gives an object the release's namespace, and the API server clears that of a cluster-scoped one.
  const { name, namespace } = live.metadata;
  const desired = { ...declared, metadata: { ...declared.metadata, name, namespace } };
  const differences = compareUnder(rules, desired, live, (a, b) => compareObjects(a, b, { fieldManager }));
  const masker = new Masker([desired, live].map(secretsOfObject));
  const [left, right] = masker.objects(desired, live, differences);
  return { left, right, differences, ruleProblems: ruleProblems(rules, [{ desired, live }], { isWholeBundle: false }) };
}

async function diffValues(files: Files): Promise<DiffResult> {
  const [desired, live] = [await readValuesFile(files[0]), await readValuesFile(files[1])];
  const masker = new Masker([desired, live].map(secretsOfFile));
  const [left, right] = [desired, live].map((side) => masker.values(side));
  return {
    left,
    right,
    differences: compareValues(desired, live),
    ruleProblems: [],
  };
}

async function run(flags: Flags<typeof OPTIONS> & { desired: string; live: string }) {
  const files: Files = [flags.desired, flags.live];
  const { "fleet-yaml": fleetYaml, "field-manager": fieldManager } = flags;
  if ([...files, fleetYaml ?? ""].filter(isStandardInput).length > 1)
    throw new InputError("Only one of the files can be standard input.");
  if (flags.values && (fleetYaml ?? fieldManager) !== undefined)
    throw new InputError("--fleet-yaml and --field-manager are for objects, and have no meaning with --values.");

  const result = await (flags.values ? diffValues(files) : diffObjects(files, fleetYaml, fieldManager));
  const differences = tellingFirst(result.differences).map(({ path, verdict, reason, by }) => ({
    path,
    verdict,
    reason,
    by,
  }));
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
