import assert from "node:assert";
import { isDeepStrictEqual } from "node:util";
import { stringify } from "yaml";
import { compareValues } from "@/lib/drift/values/compare";
import { parseValuesFile, secretsOfFile } from "@/lib/drift/values/file";
import { withChangedDefaults } from "@/lib/drift/values/merge";
import { YamlError, YamlLimitError } from "@/lib/helm/yaml";
import { maskedAssignments } from "@/lib/masking/assigned-credentials";
import { textMasker } from "@/lib/masking/text";
import { BAITS, MIB, mapped, SLOW_YAML_BLOW_UPS, YAML_BLOW_UPS } from "../blow-ups";
import { pick } from "../recipe";
import { damaged, edited, jsonOf, withDeepValues } from "../spoil";
import { assertFitToShow, orRefusal, SECRET, type Target } from "../target";

const WRITTEN = `USER-SUPPLIED VALUES:
global:
  cattle: {clusterId: c-abc12, systemDefaultRegistry: ""}
  fleet: {clusterLabels: {env: prod}}
base: &base
  replicas: 0x10
  enabled: yes
web:
  <<: *base
  args: ["--port", 8080, 1.5e3, ~]
  script: |
    echo "a: b" # kept
  tolerations:
    - {key: spot, effect: NoSchedule}
database:
  password: ${SECRET}
`;
const VALID = parseValuesFile(WRITTEN);

interface Input {
  text: string;
  /** What the text was written from, if nothing has damaged it since. */
  meant?: unknown;
}

function checkComparison(read: Record<string, unknown>) {
  assert.deepEqual(compareValues(read, structuredClone(read)), [], "It differs from itself");
  const differences = compareValues(VALID, read);
  assert.equal(differences.length === 0, isDeepStrictEqual(read, VALID), "A difference is missed or made up");
  const defaults = { left: read, right: VALID };
  const withDefaults = compareValues(...withChangedDefaults([VALID, read], [read, VALID]), { defaults });
  assertFitToShow([...differences, ...withDefaults].map(({ reason }) => reason));
}

export const values: Target<Input> = {
  make({ start, edits, damage }) {
    if (!edits.length) return { text: damaged(WRITTEN, damage).toString() };
    const meant = edited(VALID, edits);
    const text = pick([jsonOf, (value) => withDeepValues(stringify(value, { version: "1.1" }))], start)(meant);
    return { text: damaged(text, damage).toString(), meant: damage.length ? undefined : meant };
  },
  async check({ text, meant }) {
    const read = await orRefusal(YamlError, () => parseValuesFile(text));
    const isMap = Object.getPrototypeOf(meant ?? 0) === Object.prototype;
    if (read instanceof YamlError) {
      assert(!isMap || read instanceof YamlLimitError, `Valid values are refused: ${read.message}`);
      return "refused";
    }
    if (isMap) assert.deepStrictEqual(read, meant, "It is not read as it was written");
    checkComparison(read);
    const hide = () => "hidden";
    maskedAssignments(textMasker(secretsOfFile(read).credentials, hide)(text), hide);
    return "read";
  },
  blowUps: mapped(YAML_BLOW_UPS, (text) => ({ text })),
  slowBlowUps: {
    ...mapped(SLOW_YAML_BLOW_UPS, (text) => ({ text })),
    ...Object.fromEntries(
      BAITS.map((bait) => [`a run of ${JSON.stringify(bait)}`, () => ({ text: `a: "x${bait.repeat(MIB)}!"` })]),
    ),
  },
};
