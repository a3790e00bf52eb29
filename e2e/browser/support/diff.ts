import type { Page } from "@playwright/test";
import { region, rows } from "./pages";
import { expect } from "./test";

export const CHECKOUT = "Deployment checkout/checkout";
export const DRIFTED = "Drifted objects";

/** "2 of 5", which only a diff that Monaco's worker has computed can say. */
export const position = (page: Page) => page.getByRole("status", { name: "Change", exact: true });

export const differences = (page: Page, group = "Differences") => region(page, group).getByRole("listitem");

/** The lines in view on one side. Monaco has no roles for them, and writes their spaces as no-break ones. */
export const lines = (page: Page, side: "original" | "modified") =>
  region(page, "Diff").locator(`.editor.${side} .lines-content > .view-lines`);

export const noiseSwitch = (page: Page) => page.getByRole("switch", { name: "Show noise" });

export async function openDrift(page: Page, object: string) {
  await page.goto("/drift");
  await page.getByRole("link", { name: object, exact: true }).click();
  await expect(position(page)).toHaveText(/^\d+ of/);
}

export async function openRelease(page: Page, name: string) {
  await page.goto(`/releases?q=${name}`);
  await rows(page, "Releases", "prod-1").getByRole("link", { name, exact: true }).click();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText(`${name} on prod-1`);
}

export async function search(page: Page, field: string, typed: string) {
  await page.getByRole("combobox", { name: field }).fill(typed);
  await page.getByRole("option", { name: typed }).click();
}

/** Collects the bodies of the answers that `wanted` picks, from now on. */
export function answersTo(page: Page, wanted: (url: string) => boolean) {
  const bodies: Promise<string>[] = [];
  page.on("requestfinished", (request) => {
    // A page that was left takes its bodies with it.
    if (wanted(request.url()))
      bodies.push(
        request
          .response()
          .then((response) => response?.text() ?? "")
          .catch(() => ""),
      );
  });
  return async () => (await Promise.all(bodies)).join("\n");
}
