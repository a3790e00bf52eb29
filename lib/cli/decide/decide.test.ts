import { describe, expect, test } from "vitest";
import { ApiError } from "../api-client";
import { decide } from "./decide";
import { selectedIn } from "./selection";
import { exitStatusOf, summaryText } from "./summary";

const planOf = (release, cluster) => ({
  cluster,
  bundle: release,
  release: release && `${release}/${release}`,
  action: "uninstall",
  cause: { code: "bundle-deleted", key: "a", text: "Its folder left git", summary: "", remedy: "" },
  risk: "outage",
  objects: [],
  hooks: [],
  unknowns: [],
  notes: [],
});

const offering = (...verdicts) => verdicts.map((verdict) => ({ verdict }));

const itemOf = (title, cluster, more = {}) => ({
  id: `hold-${title}-${cluster}`,
  revision: "plans.2.0",
  title,
  cluster: `fleet-default/${cluster}`,
  state: "held",
  actions: offering("approve", "block", "keep"),
  confirmNames: [],
  plans: [planOf(title, `fleet-default/${cluster}`)],
  ...more,
});
const SHOP = itemOf("shop", "prod-1");
const LATER = itemOf("shop", "prod-2");

const rowOf = (item, state, more = {}) => ({ id: `${item.id} 2`, cluster: item.cluster, state, events: [], ...more });

/** After the decision, each second shows the next of `steps`, and then the last for good. */
async function run(order, { items = [SHOP], steps = [{ rows: [rowOf(SHOP, "deleted")] }], ...world } = {}) {
  const { failures = [], typed, gate = "up", url = "https://holdfast.example.com", isStored = true } = world;
  const [posts, lines] = [[], []];
  let now = 0;
  const step = () => (posts.length || now ? steps[Math.min(Math.floor(now / 1000), steps.length - 1)] : {});
  const receipt = (page) => {
    const { rows, failure = rows ? undefined : new ApiError(404, "None") } = step();
    if (failure) throw failure;
    return { items: { rows: rows.slice(10 * page - 10, 10 * page), pageSize: 10, matched: rows.length } };
  };
  const answers = {
    reports: () => ({ holds: [{ id: "abc", action: "uninstall" }], unread: [] }),
    session: () => ({ user: "ann", workspaces: [{ permissions: world.permissions ?? ["break-freeze"] }] }),
    deletions: () => ({ items: step().items ?? items }),
    status: () => ({ gate: { state: gate } }),
    decisions: () => (isStored ? { name: "decision-1" } : Promise.reject(new ApiError(404, "None"))),
    receipts: (path) => receipt(Number(path.split("=")[1])),
  };
  const api = {
    url,
    get: async (path) => answers[path.split("/")[1]](path),
    async post(_, body) {
      const failure = failures[posts.push(body) - 1];
      return failure ? Promise.reject(failure) : { name: `decision-${posts.length}` };
    },
  };
  const terminal = {
    say: (text) => lines.push(text),
    ask: async () => typed,
    async pause(ms) {
      now += ms;
      expect(now).toBeLessThan(3_600_000);
    },
    now: () => now,
  };
  const whole = { id: "abc", verdict: "approve", reason: "Retired", timeoutMs: Infinity, ...order };
  return decide(api, whole, terminal).then(
    (result) => ({
      ...result,
      posts,
      status: exitStatusOf(result, whole),
      text: [...lines, summaryText(result, whole)].join("\n"),
    }),
    (error) => ({ posts, status: 2, text: [...lines, error.message].join("\n") }),
  );
}
const ending = (status, text) => ({ status, text: expect.stringContaining(text) });

describe("choosing items", () => {
  const repo = { ...itemOf("GitRepo infra", ""), cluster: "management" };
  repo.plans = [planOf("", "management"), ...SHOP.plans, ...LATER.plans];
  const items = [SHOP, LATER, itemOf("wiki", "prod-2")];

  test.each([
    [{}, 3],
    [{ cluster: ["prod-2"] }, 2],
    [{ cluster: ["fleet-default/prod-2"], release: ["shop/shop"] }, 1],
    [{ release: ["shop", "wiki"] }, 3],
  ])("%j takes %i", (filters, count) => expect(selectedIn(items, filters)).toHaveLength(count));

  test.each([
    [items, { cluster: ["prod-1", "prod"] }, 'no such cluster as "prod" in this hold. It has fleet-default/prod-1, '],
    [items, { cluster: [""] }, "no such cluster"],
    [items, { release: ["shopp"] }, "no such release"],
    [items, { cluster: ["prod-1"], release: ["wiki"] }, "none of those releases"],
    [[SHOP, { ...SHOP, cluster: "lab/prod-1" }], { cluster: ["prod-1"] }, "Several workspaces"],
    [[repo], { cluster: ["prod-1"] }, "can only be decided whole, and it also has fleet-default/prod-2"],
  ])("filter %# is refused", (among, filters, message) => expect(() => selectedIn(among, filters)).toThrow(message));
});

describe("before deciding", () => {
  const items = [{ ...SHOP, confirmNames: ["shop"] }];

  test.each([
    [{}, { items }, "add: --confirm shop"],
    [{ confirm: ["shopp"] }, { items }, "add: --confirm shop"],
    [{}, { items, typed: "yes" }, "That is not shop"],
    [{ id: "abd" }, {}, 'There is no hold "abd"'],
    [{ recovery: "backup" }, {}, "offers no backup"],
    [{ verdict: "promote" }, {}, "Cannot promote shop on fleet-default/prod-1"],
    [{ breaksFreeze: true }, { permissions: ["decide"] }, "permission to break a freeze"],
    [{}, { items: [{ ...SHOP, approvals: { needed: 2, given: [{ by: "ann" }] } }] }, "must be someone else's"],
    [{ timeoutMs: 0 }, { url: "", items: [{ ...SHOP, guarded: true }] }, "itself carries out"],
  ])("%j sends nothing", async (order, world, text) =>
    expect(await run(order, world)).toMatchObject({ ...ending(2, text), posts: [] }),
  );

  test("a dry run shows the plan and sends nothing", async () =>
    expect(await run({ isDryRun: true }, { items })).toMatchObject({ ...ending(0, "shop/shop on"), posts: [] }));

  test("the decision is on the revision that was shown, with the name that was typed", async () => {
    const { posts, status } = await run({ recovery: "none" }, { items, typed: "shop" });
    const sent = { items: [{ id: SHOP.id, revision: "plans.2.0" }], confirm: ["shop"], recovery: "none" };
    expect([status, posts]).toMatchObject([0, [sent]]);
  });

  test("what cannot be decided is named, and the rest is not called a success", async () => {
    const barred = { ...LATER, actions: [{ verdict: "approve", unavailable: "You lack the permission." }] };
    expect(await run({}, { items: [SHOP, barred] })).toMatchObject({
      ...ending(1, "Not decided: shop on fleet-default/prod-2. You lack"),
      posts: [{ items: [{ id: SHOP.id }] }],
    });
  });

  test("what is already approved is only followed", async () => {
    const approved = { ...SHOP, state: "approved", actions: [{ verdict: "approve", unavailable: "Already." }] };
    expect(await run({}, { items: [approved] })).toMatchObject({ ...ending(0, "Done (deleted)"), posts: [] });
  });
});

describe("a lost answer", () => {
  const lost = new ApiError(0, "Cannot reach it");

  test("is made up for by the same request", async () => {
    const { status, posts } = await run({}, { failures: [lost, lost] });
    expect([status, posts]).toEqual([0, [posts[0], posts[0], { ...posts[0], requestId: expect.any(String) }]]);
  });

  test("does not make our own decision look like someone else's", async () =>
    expect((await run({}, { failures: [lost, new ApiError(409, "ann decided first")] })).status).toBe(0));

  test("that stays lost is not reported as a refusal", async () =>
    expect(await run({}, { failures: Array(5).fill(lost), isStored: false })).toMatchObject(ending(2, "not known")));

  test("is not what a changed plan is, which is never sent again", async () => {
    const { posts, ...result } = await run({}, { failures: [new ApiError(409, "The plan has changed")] });
    expect([result, posts.length]).toMatchObject([ending(2, "The plan has changed"), 1]);
  });
});

describe("following", () => {
  const at = (state, more) => ({ rows: [rowOf(SHOP, state, more)] });
  const deferred = (state, message) => ({
    ...at("deferred", { message }),
    items: [{ ...SHOP, state, deferral: { text: message } }],
  });
  const half = { ...SHOP, approvals: { needed: 2, given: [{ by: "ann" }] } };
  const lapse = { events: [{ kind: "lapsed", text: "The plan has grown" }] };

  test.each([
    ["approve", [{}, at("blocked"), at("approved"), at("finishing"), at("deleted")], 0, "Done (deleted)"],
    ["approve", [{ rows: [{ ...rowOf(SHOP, "deleted"), id: `${SHOP.id} 1` }, rowOf(SHOP, "failed")] }], 1, "(failed)"],
    [
      "approve",
      [at("approved"), at("held", lapse)],
      1,
      "Not done (held): shop on fleet-default/prod-1. The plan has grown",
    ],
    ["approve", [at("approved"), at("blocked")], 1, "Not done (blocked)"],
    ["approve", [at("unseen")], 1, "Not done (unseen)"],
    ["approve", [at("withdrawn")], 1, "Not done (withdrawn)"],
    ["approve", [{ ...at("held"), items: [half] }], 0, "1 of 2 approvals, and waits for a second person's"],
    [
      "approve",
      [deferred("frozen", "The freeze weekend ends on Monday")],
      0,
      "Waiting (frozen): shop on fleet-default/prod-1. The freeze",
    ],
    ["approve", [deferred("halted", "canary is not Ready")], 1, "holdfast promote abc"],
    ["approve", [...Array(60).fill(deferred("queued", "canary soaks")), at("applied")], 0, "Done (applied)"],
    ["approve", [{ failure: new ApiError(502, "Away") }, at("deleted")], 0, "Done (deleted)"],
    ["approve", [{ failure: new ApiError(502, "Away") }], 1, "cannot be followed any further"],
    ["block", [at("blocked")], 0, "Done (blocked)"],
    ["keep", [at("keeping"), at("kept")], 0, "Done (kept)"],
    ["keep", [at("keeping"), at("deleted")], 1, "Not done (deleted)"],
  ])("%s, case %#", async (verdict, steps, status, text) =>
    expect(await run({ verdict }, { steps })).toMatchObject(ending(status, text)),
  );

  test("it ends when the gate is down, when the time is up, or at once", async () => {
    const steps = [at("approved")];
    expect(await run({}, { steps, gate: "down" })).toMatchObject(ending(0, "The gate is down"));
    expect(await run({ timeoutMs: 60_000 }, { steps })).toMatchObject(ending(1, "Not seen to end (approved)"));
    expect(await run({ timeoutMs: 0 }, { steps })).toMatchObject(ending(0, "Not followed (approved)"));
  });

  test("a replica that is behind does not turn a block into a failure, also when nothing is waited for", async () =>
    expect((await run({ verdict: "block", timeoutMs: 0 }, { steps: [at("held"), at("blocked")] })).status).toBe(0));

  test("a count-down comes with the command that stops it", async () => {
    const reaching = ["--server", "https://holdfast.example.com", "--context", "a b"];
    expect((await run({ reaching }, { items: [{ ...SHOP, countdownSeconds: 30 }] })).text).toContain(
      "holdfast block abc --server https://holdfast.example.com --context 'a b' --reason TEXT",
    );
  });

  test("it does not wait for ever behind a wave that nobody has approved", async () => {
    const step = { rows: [rowOf(LATER, "deferred")], items: [SHOP, { ...LATER, state: "queued" }] };
    expect(await run({ cluster: ["prod-2"] }, { items: [SHOP, LATER], steps: [step] })).toMatchObject(
      ending(0, "shop on fleet-default/prod-1 is held"),
    );
  });

  test("it finds a failure on a later page of the receipt", async () => {
    const items = Array.from({ length: 25 }, (_, number) => itemOf("shop", `edge-${number}`));
    const rows = items.map((item, number) => rowOf(item, number === 24 ? "unseen" : "deleted"));
    expect(await run({}, { items, steps: [{ rows }] })).toMatchObject(
      ending(1, "(unseen): shop on fleet-default/edge-24"),
    );
  });

  test("it follows a version that had no hold yet, and not an earlier one of that release", async () => {
    const ahead = { ...SHOP, id: "ahead-1", revision: "plans.0.0", ahead: {} };
    const earlier = rowOf(SHOP, "applied", { id: `${SHOP.id} 1`, title: "shop" });
    const steps = [
      { rows: [earlier], items: [{ ...ahead, state: "queued" }] },
      { rows: [earlier, rowOf(SHOP, "failed", { title: "shop" })], items: [] },
    ];
    expect(await run({}, { items: [ahead], steps })).toMatchObject(ending(1, "Not done (failed)"));
  });

  test("a promotion is sent for the next wave, and followed through the later ones", async () => {
    const items = [
      { ...SHOP, state: "halted", actions: offering("promote") },
      { ...LATER, state: "halted", actions: [{ verdict: "promote", unavailable: "An earlier wave is next." }] },
    ];
    const steps = [{ rows: [rowOf(SHOP, "applied"), rowOf(LATER, "applied")] }];
    expect(await run({ verdict: "promote" }, { items, steps })).toMatchObject({
      status: 0,
      posts: [{ items: [{ id: SHOP.id }] }],
      items: { length: 2 },
    });
  });

  test.each([
    [{ verdict: "promote" }, "halted", "promote"],
    [{ breaksFreeze: true }, "frozen", "break-freeze"],
  ])("%j does not repeat the wait that it has ended, while the gate is behind", async (order, state, offered) => {
    const message = "The old wait";
    const items = [{ ...SHOP, state, actions: offering(offered) }];
    const steps = [{ ...at("deferred", { message }), items: [{ ...SHOP, state: "approved", message }] }, at("applied")];
    const { status, text } = await run(order, { items, steps });
    expect([status, text]).toEqual([0, expect.not.stringContaining(message)]);
  });

  describe("--break-freeze", () => {
    const frozen = { ...SHOP, revision: "plans.2.7", state: "frozen", actions: offering("break-freeze") };
    const stepsWith = (item) => [...Array(2).fill({ ...at("deferred"), items: [item] }), at("applied")];

    test("approves, breaks the freeze, and follows on", async () => {
      const { posts, ...result } = await run({ breaksFreeze: true }, { steps: stepsWith(frozen) });
      expect(posts).toMatchObject([
        { verdict: "approve" },
        { verdict: "break-freeze", items: [{ revision: "plans.2.7" }] },
      ]);
      expect(result).toMatchObject(ending(0, "Done (applied)"));
    });

    test("approves nothing that only the freeze keeps waiting", async () => {
      const items = [{ ...frozen, actions: offering("approve", "break-freeze") }];
      const { posts } = await run({ breaksFreeze: true }, { items, steps: [at("applied")] });
      expect(posts).toMatchObject([{ verdict: "break-freeze" }]);
    });

    test("breaks none for a plan that was not shown", async () => {
      const steps = stepsWith({ ...frozen, revision: "grown.2.7" });
      expect(await run({ breaksFreeze: true }, { steps })).toMatchObject({
        ...ending(1, "The freeze was not broken"),
        posts: [{ verdict: "approve" }],
      });
    });
  });
});
