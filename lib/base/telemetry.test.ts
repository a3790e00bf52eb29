import { readdirSync, readFileSync } from "node:fs";
import { Counter } from "prom-client";
import { expect, onTestFinished, test } from "vitest";
import { parse } from "yaml";
import { reportingOf } from "@/lib/cli/reporting";
import { telemetryOf } from "@/lib/cli/telemetry";
import { logOf } from "./log";

function logged(format, line, fields) {
  const lines = [];
  logOf(format, "gate", { write: (text) => lines.push(text) })(line, fields);
  return lines.join("");
}

test("a reason cannot forge a line of the text log", () => {
  expect(logged("text", "Fine\n2030-01-01 approved\u001b[2J")).toMatch(/^\S+Z Fine 2030-01-01 approved \[2J\n$/);
});

test("a line in JSON has its fields, and its text as it is", () => {
  expect(JSON.parse(logged("json", "100%s\nsure", { audit: { by: "ana" } }))).toEqual({
    level: "info",
    time: expect.stringMatching(/Z$/),
    role: "gate",
    audit: { by: "ana" },
    msg: "100%s\nsure",
  });
});

test("the health port tells of life, readiness and metrics", async () => {
  const telemetry = telemetryOf({ "health-port": "0" }, "gate");
  new Counter({ name: "things_total", help: "Things", registers: [telemetry.registry] }).inc(3);
  let reason = "The fleet is still being read";
  const health = { whyNotReady: () => reason };
  const { url, close } = await telemetry.serve("127.0.0.1", health);
  onTestFinished(close);
  const ask = (path) => fetch(url + path).then(async (answer) => [answer.status, await answer.text()]);

  expect(await ask("/healthz")).toEqual([200, "ok\n"]);
  expect(await ask("/readyz")).toEqual([503, "The fleet is still being read\n"]);
  reason = undefined;
  expect(await ask("/readyz?verbose")).toEqual([200, "ok\n"]);
  expect(await ask("/metrics")).toEqual([200, expect.stringMatching(/process_cpu_seconds_total.*\nthings_total 3\n/s)]);
  expect((await ask("/"))[0]).toBe(404);
  const second = telemetryOf({ "health-port": new URL(url).port }, "gate");
  await expect(second.serve("127.0.0.1", health)).rejects.toThrow(/is in use.*--health-port/);
});

test.each([
  ["--health-port", { "health-port": "http" }],
  ["--log-format", { "log-format": "xml" }],
  ["--audit-retention-days", { "audit-retention-days": "0" }],
  ["--dashboard-url", { "dashboard-url": "holdfast.example.com" }],
  ["--dashboard-url", { "dashboard-url": "https://holdfast.example.com/?token=secret" }],
  ["--dashboard-url", {}, { HOLDFAST_SLACK_URL: "https://chat.example.com/secret" }],
  ["HOLDFAST_SLACK_URL", {}, { HOLDFAST_SLACK_URL: "chat.example.com/secret" }],
  ["HOLDFAST_WEBHOOK_URL", {}, { HOLDFAST_WEBHOOK_URL: "file:///secret" }],
])("a wrong %s is named, and no secret with it", (setting, values, env = {}) => {
  const start = () => [telemetryOf(values, "gate"), reportingOf(values, env)];
  expect(start).toThrow(setting);
  expect(start).not.toThrow("secret");
});

test("a URL from a Secret may end in a newline", () => {
  const env = { HOLDFAST_SLACK_URL: "https://chat.example.com/x\n", HOLDFAST_WEBHOOK_URL: "" };
  expect(reportingOf({ "dashboard-url": "https://holdfast.example.com/" }, env)).toEqual({
    retentionDays: 90,
    dashboardUrl: "https://holdfast.example.com",
    slackUrl: "https://chat.example.com/x",
  });
});

const metricsIn = (text) => [...new Set(text.match(/holdfast_\w+/g))].sort();

test("the alerts name only metrics that exist, and the manual names them all", () => {
  const sources = readdirSync("lib", { recursive: true }).filter((name) => /(?<!\.test)\.ts$/.test(name));
  const defined = metricsIn(
    sources.flatMap((name) => readFileSync(`lib/${name}`, "utf8").match(/name: "holdfast_\w+"/g) ?? []).join(),
  );
  const { rules } = parse(readFileSync("docs/alerts.yaml", "utf8")).groups[0];
  const used = metricsIn(rules.map(({ expr }) => expr.replace(/_(bucket|count)\b/g, "")).join());
  expect(used.length).toBeGreaterThan(5);
  expect(used.filter((name) => !defined.includes(name))).toEqual([]);
  expect(metricsIn(readFileSync("docs/reference/monitoring.md", "utf8"))).toEqual(defined);
});
