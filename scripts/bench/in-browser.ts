import { setTimeout as sleep } from "node:timers/promises";
import type { Browser, Page } from "@playwright/test";
import { groupBy } from "@/lib/base/collections";
import { BUNDLE_DEPLOYMENTS } from "@/lib/fleet/types";
import type { KubeClient } from "@/lib/kube/client";
import type { Workspace } from "@/sandbox/system/workspace";
import { percentile, report, seconds, spread, timed } from "./figures";
import { addressOf, range } from "./fleet";
import { type RunningDashboard, startDashboard } from "./program";
import { countingRelay } from "./relays";

const IDLE_MS = 30_000;
/** Opening a page has the gate probed, within this time. */
const SETTLING_MS = 16_000;
const BROWSERS = 5;

const shows = (page: Page, text: string) =>
  page.waitForFunction((sought) => document.querySelector("main")?.textContent.includes(sought), text, { polling: 10 });

/** Usable: the pending deletions, the fleet's health and the drift are all on screen. */
export async function openOverview(page: Page, { url }: RunningDashboard) {
  await page.goto(url.href, { waitUntil: "commit" });
  await shows(page, "Deployments ready");
  await shows(page, "See all");
  await page.waitForFunction(() => !document.querySelector("main")?.textContent.includes("Loading"), 0, {
    polling: 10,
  });
}

/** Each time in a new profile, with nothing cached. */
export async function measureOverview(browser: Browser, dashboard: RunningDashboard, baseline: number) {
  const times: number[] = [];
  for (const _ of range(5)) {
    const page = await browser.newPage();
    times.push(await timed(() => openOverview(page, dashboard)));
    await page.close();
  }
  const [median, longest] = [percentile(times, 0.5), percentile(times, 1)];
  const sooner = (baseline / median).toFixed(0);
  report(
    "Overview usable",
    `median of 5 ${seconds(median)}, ${sooner} times sooner than kubectl; longest ${seconds(longest)}`,
  );
}

/** From before the write is sent until the overview counts one ready deployment fewer. */
export async function measureChanges(browser: Browser, dashboard: RunningDashboard, client: KubeClient) {
  const page = await browser.newPage();
  await openOverview(page, dashboard);
  const times: number[] = [];
  const setReady = (bundle: number, ready: boolean) =>
    client.patch(BUNDLE_DEPLOYMENTS, addressOf(0, bundle), { status: { ready } });
  const bundles = range(19).map((at) => at + 1);
  const { counts } = await dashboard.get<{ counts: { deploymentsReady: number } }>("/status");
  for (const bundle of bundles) {
    const expected = (counts.deploymentsReady - bundle).toLocaleString("en");
    times.push(await timed(() => setReady(bundle, false).then(() => shows(page, expected))));
    await sleep(300);
  }
  for (const bundle of bundles) await setReady(bundle, true);
  await page.close();
  report("A change on screen", spread(times, 0.95));
}

export async function measureIdleLoad(title: string, browser: Browser, workspace: Workspace, kubeconfig: string) {
  const relay = await countingRelay(kubeconfig);
  const dashboard = await startDashboard(["--kubeconfig", workspace.write("relayed", relay.kubeconfig)]);
  const pages = await Promise.all(range(BROWSERS).map(() => browser.newPage()));
  for (const page of pages) await openOverview(page, dashboard);
  await sleep(SETTLING_MS);
  const before = relay.requests.splice(0).length;
  await sleep(IDLE_MS);
  const kinds = [...groupBy(relay.requests, (request) => request)].map(([name, all]) => `${all.length} × ${name}`);
  report(
    `${title}, requests other than watches in ${seconds(IDLE_MS)} with ${BROWSERS} browsers`,
    `${kinds.join(", ") || "none"} (${before} at the start)`,
  );
  await Promise.all(pages.map((page) => page.close()));
  await dashboard.stop();
  relay.close();
}
