import { test as base, expect } from "@playwright/test";

export const demo = { url: process.env.DEMO_URL ?? "", kubeconfig: process.env.DEMO_KUBECONFIG ?? "" };

/** Chromium logs every answer that is not 2xx, also those that the page expects and explains. */
const isExplainedFailure = (text: string, url: string) =>
  text.startsWith("Failed to load resource") && (url.includes("/api/") || text.includes("status of 401"));

/** Every test starts signed in, and fails on a console error, a CSP violation or a request to another host. */
export const test = base.extend({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's dependencies from this pattern
  baseURL: ({}, use) => use(new URL(demo.url).origin),
  context: async ({ context }, use) => {
    const problems: string[] = [];
    context.on("weberror", (error) => problems.push(error.error().message));
    context.on("console", (message) => {
      if (message.type() === "error" && !isExplainedFailure(message.text(), message.location().url))
        problems.push(message.text());
    });
    context.on("request", (request) => {
      if (new URL(request.url()).hostname !== new URL(demo.url).hostname) problems.push(`Requested ${request.url()}`);
    });
    await context.addInitScript(() =>
      addEventListener("securitypolicyviolation", (event) =>
        console.error(`CSP violation: ${event.violatedDirective}`),
      ),
    );
    await context.request.get(demo.url);
    await use(context);
    await Promise.all(context.pages().map((page) => page.unrouteAll({ behavior: "ignoreErrors" })));
    expect(problems).toEqual([]);
  },
});

export { expect };
