import { expect, test } from "vitest";
import { hook, workload } from "@/lib/analysis/pending/world.fixture";
import { upgrade } from "./upgrade.fixture";

const settings = { apiVersion: "v1", kind: "ConfigMap", metadata: { namespace: "shop", name: "settings" } };
const refused = (isCertain, more) =>
  upgrade({
    from: [settings],
    to: [settings],
    rendered: { dryRun: { refusal: "helm failed: hunter2 is wrong.", isCertain } },
    scrub: (text) => text.replace("hunter2", "[masked]"),
    ...more,
  });

test.each([false, true])(
  "a refused dry run holds the upgrade, with the reason and the remedy (unread: %s)",
  (unread) => {
    const { risk, findings } = refused(true, { unread, agentVersion: "v0.16.1" });
    expect(risk).toBe("unknown");
    expect(findings).toMatchObject([
      {
        code: "dry-run-fails",
        text: expect.stringMatching(/^The upgrade will fail.*\[masked\] is wrong/),
        fix: expect.stringMatching(/valuesFrom.*Or add a template/),
      },
    ]);
  },
);

test("an agent of unknown version may fail it", () => {
  expect(refused(false, {})).toMatchObject({
    risk: "unknown",
    findings: [],
    unknowns: [expect.stringMatching(/may fail.*v0\.14\.1 or newer/)],
  });
});

test.each([
  ["hook-failed, hook-succeeded", "post-upgrade", "v0.16.1", ["agent-crashes"]],
  ["hook-succeeded", "post-upgrade", "v0.12.3", []],
  ["hook-succeeded", "pre-delete", "v0.16.1", []],
  ["hook-failed", "post-upgrade", "v0.16.1", []],
])("a hook that asks for its log on %s, at %s, under %s", (policy, event, agentVersion, codes) => {
  const job = workload("Job", "shop/migrate", { containers: [{ command: ["migrate"] }] });
  job.metadata.annotations = { "helm.sh/hook-output-log-policy": policy };
  const plan = upgrade({ from: [settings], to: [settings], rendered: { hooks: [hook(job, [event])] }, agentVersion });
  expect([plan.risk, plan.findings.map(({ code }) => code)]).toEqual([codes.length ? "unknown" : "routine", codes]);
  const install = upgrade({ from: [], to: [], rendered: { hooks: [hook(job, [event])] }, agentVersion });
  expect(install.touchesWhatIsThere).toBe(codes.length > 0);
});
