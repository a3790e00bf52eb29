import { describe, expect, test } from "vitest";
import { Fleet } from "@/lib/fleet/fleet";
import { LABELS_NOTE, labelsThatCount, labelsToNote } from "./cluster-labels";
import { policiesOf } from "./policies";
import { rulingOf } from "./ruling";
import { matchesRelease, selectionText } from "./selector";
import { waveNumberOf } from "./waves";

const [DEV, PROD] = [{ env: "dev" }, { env: "prod" }];
const labelled = (matchLabels, more = {}) => ({ clusterSelector: { matchLabels }, ...more });
const where = (operator, values) => ({ clusterSelector: { matchExpressions: [{ key: "env", operator, values }] } });

test.each([
  ["a label", labelled(DEV), [DEV], "yes"],
  ["another value", labelled(DEV), [PROD], "no"],
  ["one of two labels", labelled({ ...DEV, ring: "a" }), [DEV], "no"],
  ["In", where("In", ["dev", "test"]), [DEV], "yes"],
  ["NotIn, without the label", where("NotIn", ["prod"]), [{}], "yes"],
  ["Exists", where("Exists"), [{}], "no"],
  ["DoesNotExist", where("DoesNotExist"), [{}], "yes"],
  ["the label but not the name", labelled(DEV, { clusters: ["us-*"] }), [DEV], "no"],
  ["the label but not the release", labelled(DEV, { releases: ["web"] }), [DEV], "no"],
  ["all three", labelled(DEV, { clusters: ["eu-*"], releases: ["shop/*"] }), [DEV], "yes"],
  ["a label that it has just got", labelled(DEV), [DEV, PROD], "maybe"],
  ["a label that it has just lost", labelled(PROD), [DEV, PROD], "maybe"],
  ["a label that stayed while another changed", labelled(DEV), [{ ...DEV, ring: "a" }, DEV], "yes"],
  ["labels that are not known", labelled(DEV), [], "maybe"],
  ["a name, with labels that are not known", { clusters: ["eu-1"] }, [], "yes"],
])("a selector on %s", (_, selector, labels, expected) => {
  expect(matchesRelease(selector, { cluster: "team/eu-1", labels }, "shop/db")).toBe(expected);
});

test.each([
  [{}, "any release on any cluster"],
  [labelled({}), "any release on any cluster"],
  [labelled(DEV, { clusters: ["a", "b"], releases: ["db"] }), "db on a or b with env=dev"],
])("a selector in words: %j", (selector, text) => expect(selectionText(selector)).toBe(text));

const passes = (spec, labels, risk = "outage") => {
  const policies = { ...policiesOf([{ metadata: { namespace: "team" }, spec }]), labelsOf: () => labels };
  const plan = { cluster: "team/eu-1", release: "shop/db", risk, basis: "cluster", unknowns: [], objects: [] };
  return rulingOf(policies, { plans: [plan] }).passes;
};

const LOOSE_ON_DEV = { rules: [labelled(DEV, { hold: [] })] };
const STRICT_ON_PROD = { hold: [], rules: [labelled(PROD, { hold: ["data-loss", "outage"] })] };
const ALWAYS_ON_PROD = { hold: [], alwaysHold: [labelled(PROD)] };

test.each([
  ["a loose rule, on its cluster", LOOSE_ON_DEV, [DEV], "waived"],
  ["a loose rule, on another", LOOSE_ON_DEV, [PROD], false],
  ["a loose rule, on one that has just got the label", LOOSE_ON_DEV, [DEV, PROD], false],
  ["a loose rule, on one that is gone", LOOSE_ON_DEV, [], false],
  ["a strict rule, on another cluster", STRICT_ON_PROD, [DEV], "waived"],
  ["a strict rule, on one that has just lost the label", STRICT_ON_PROD, [{}, PROD], false],
  ["a strict rule, on one that is gone", STRICT_ON_PROD, [], false],
  [
    "a strict rule after a loose one",
    { hold: [], rules: [...LOOSE_ON_DEV.rules, ...STRICT_ON_PROD.rules] },
    [DEV, PROD],
    false,
  ],
  ["alwaysHold, on another cluster", ALWAYS_ON_PROD, [DEV], "waived"],
  ["alwaysHold, on one that has just lost the label", ALWAYS_ON_PROD, [DEV, PROD], false],
])("an outage under %s", (_, spec, labels, expected) => expect(passes(spec, labels)).toBe(expected));

test.each([
  ["the first wave that has it", "team/eu-1", [DEV], 0],
  ["by name", "team/eu-1", [PROD], 1],
  ["after all waves", "team/us-1", [PROD], 2],
  ["earlier at once for a label that it has just got", "team/us-1", [DEV, PROD], 0],
  ["later at once for one that it has lost", "team/eu-1", [PROD, DEV], 1],
  ["by name alone when its labels are not known", "team/eu-1", [], 1],
])("a cluster's wave: %s", (_, cluster, labels, wave) => {
  expect(waveNumberOf([labelled(DEV), { clusters: ["eu-*"] }], { cluster, labels })).toBe(wave);
});

describe("the labels that count", () => {
  const MINUTE = 60_000;
  const fleetWith = (labels, note) =>
    new Fleet([
      {
        apiVersion: "fleet.cattle.io/v1alpha1",
        kind: "Cluster",
        metadata: { namespace: "team", name: "eu-1", labels },
        status: { namespace: "own" },
      },
      { apiVersion: "v1", kind: "Namespace", metadata: { name: "own", annotations: { [LABELS_NOTE]: note } } },
    ]);
  /** The gate notes each set of labels, a minute after the one before. */
  const noteAfter = (...sets) =>
    sets.reduce((note, labels, at) => labelsToNote(fleetWith(labels, note), "team/eu-1", at * MINUTE).note, undefined);
  const passesAt = (labels, note, minutes) =>
    passes(LOOSE_ON_DEV, labelsThatCount(fleetWith(labels, note), "team/eu-1", minutes * MINUTE));

  test.each([
    ["before the gate has noted the change, however long that takes", [PROD], 1000, false],
    ["for an hour after it has", [PROD, DEV], 61, false],
    ["and no longer", [PROD, DEV], 62, "waived"],
    [
      "through many more changes",
      [PROD, ...Array.from({ length: 20 }, (_, n) => ({ ...DEV, n: `${n}` })), DEV],
      30,
      false,
    ],
  ])("keep a relabelled cluster under the stricter rule %s", (_, sets, minutes, expected) => {
    expect(passesAt(DEV, noteAfter(...sets), minutes)).toBe(expected);
  });

  test("are not written again while they stay the same", () => {
    expect(labelsToNote(fleetWith(DEV, noteAfter(PROD, DEV)), "team/eu-1", 500 * MINUTE)).toBeUndefined();
  });

  test.each(["{", '[{"labels":7}]'])("are the present ones beside the unreadable note %s", (note) => {
    expect(labelsThatCount(fleetWith(DEV, note), "team/eu-1", 0)).toEqual([DEV]);
  });

  test("are not known for a Cluster that is gone", () => {
    expect(labelsThatCount(new Fleet([]), "team/eu-1", 0)).toEqual([]);
  });
});
