import { expect, test } from "vitest";
import { at, CANARY, ms, upgradeHold } from "./rollout.fixture";
import { nextHealth, withHealth } from "./wave-health";

const [UP, DOWN] = [{}, { problem: "it crashes" }];
const PAUSED = { isSuspended: true };
const LATE = "is not Ready after 10 minutes: it crashes";

/** The change was given at minute 0. Each look is its minute, and what was seen then. */
const healthAfter = (looks) =>
  looks.reduce(
    (stored, [minute, seen]) => nextHealth(stored, { version: "v2", givenAt: ms(0), ...seen }, CANARY, ms(minute)),
    undefined,
  );

test.each([
  ["has time to become Ready", [[9, DOWN]], undefined, undefined],
  [
    "fails once that is up",
    [
      [1, DOWN],
      [10, DOWN],
    ],
    undefined,
    LATE,
  ],
  [
    "soaks from when it was seen Ready",
    [
      [1, DOWN],
      [4, UP],
      [20, UP],
    ],
    4,
    undefined,
  ],
  [
    "soaks from its deploy if it never stopped being Ready",
    [[20, { appliedAt: ms(1), changedAt: ms(-99) }]],
    1,
    undefined,
  ],
  [
    "soaks anew after a failure that only its agent saw",
    [
      [1, UP],
      [20, { changedAt: ms(15) }],
    ],
    15,
    undefined,
  ],
  [
    "soaks anew after an early restart",
    [
      [1, UP],
      [3, DOWN],
      [5, UP],
    ],
    5,
    undefined,
  ],
  [
    "fails at once late in its soak",
    [
      [1, UP],
      [20, DOWN],
    ],
    undefined,
    "did not stay Ready: it crashes",
  ],
  [
    "gains no time by being Ready now and then",
    [
      [4, UP],
      [5, DOWN],
      [8, UP],
      [9, DOWN],
      [10, DOWN],
    ],
    undefined,
    LATE,
  ],
  [
    "keeps its failure when it recovers",
    [
      [10, DOWN],
      [11, UP],
      [99, UP],
    ],
    11,
    LATE,
  ],
  [
    "has its time anew after a whole soak",
    [
      [1, UP],
      [40, DOWN],
      [49, DOWN],
    ],
    undefined,
    undefined,
  ],
  [
    "fails once that is up too",
    [
      [1, UP],
      [40, DOWN],
      [50, DOWN],
    ],
    undefined,
    LATE,
  ],
  [
    "leaves its failure behind with the version",
    [
      [10, DOWN],
      [12, { version: "v3", givenAt: ms(11) }],
    ],
    12,
    undefined,
  ],
  [
    "does not fail while it is paused",
    [
      [1, DOWN],
      [60, { ...DOWN, ...PAUSED }],
      [61, DOWN],
    ],
    undefined,
    undefined,
  ],
  [
    "does not end its soak before its agent has looked again",
    [
      [1, UP],
      [2, PAUSED],
      [60, UP],
    ],
    30.5,
    undefined,
  ],
])("a cluster %s", (_, looks, readySince, failure) => {
  const health = healthAfter(looks);
  expect([health.readySince, health.failure]).toEqual([readySince && at(readySince), failure]);
});

test("a failure is one event, and a health that has not changed is no write", () => {
  const failed = withHealth(upgradeHold("canary").status, healthAfter([[10, DOWN]]), "shop on canary", ms(10));
  const recovered = withHealth(
    failed,
    healthAfter([
      [10, DOWN],
      [11, UP],
    ]),
    "shop on canary",
    ms(11),
  );
  expect(recovered.events).toMatchObject([
    { kind: "halted", text: `The later waves are held, because shop on canary ${LATE}` },
  ]);
  expect(withHealth(recovered, { ...recovered.health }, "shop on canary", ms(12))).toBe(recovered);
});
