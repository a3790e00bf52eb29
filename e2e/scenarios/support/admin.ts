import { expect, vi } from "vitest";

export const eventually = (check) => vi.waitFor(check, { timeout: 60_000, interval: 200 });

/** The page that lists deletions or upgrades, and the page of each. */
function pagesOf(list, one) {
  async function items(title) {
    const { rows } = await list(new URLSearchParams());
    const deletions = await Promise.all(rows.map(({ id }) => one(id).catch(() => ({ items: [] }))));
    return deletions
      .flatMap((deletion) => deletion.items.map((item) => ({ ...item, deletion })))
      .filter((item) => item.title === title);
  }

  /** Waits for the items with this title, until the gate has planned them and their clusters are read. */
  const seeing = (title, expected, count = 1) =>
    eventually(async () => {
      const found = await items(title);
      expect(found).toHaveLength(count);
      for (const item of found) expect(item).toMatchObject(expected);
      expect(JSON.stringify(found.map(({ actions, plans }) => [actions, plans]))).not.toMatch(
        /has not yet checked|still being read|Still connecting/,
      );
      return found;
    });

  return { items, seeing, seeingNo: (title) => seeing(title, {}, 0) };
}

/** What an admin does in the browser, through the same calls that the pages make. */
export function adminOf(dashboard) {
  async function deletions(query) {
    // On a busy machine a reading can take longer than a page waits for it.
    await dashboard.tracker.settledItems();
    return dashboard.deletions(query);
  }

  const decide = (verdict, chosen, more = {}) =>
    dashboard.decide({
      verdict,
      reason: `A test chose to ${verdict}`,
      items: chosen.map(({ id, revision }) => ({ id, revision })),
      confirm: chosen.flatMap(({ confirmNames }) => confirmNames),
      ...more,
    });

  return {
    dashboard,
    decide,
    ...pagesOf(deletions, (id) => dashboard.deletion(id)),
    upgrades: pagesOf(
      (query) => dashboard.upgrades(query),
      (id) => dashboard.upgrade(id),
    ),
    history: (title, filters = {}) =>
      dashboard
        .history(new URLSearchParams({ q: title, ...filters }))
        .rows.map(({ kind }) => kind)
        .reverse(),
  };
}

export const outcomesIn = (item) =>
  item.plans.flatMap(({ objects }) =>
    objects.map(({ outcome, kind, name }) => `${outcome} ${kind}${kind === "PersistentVolume" ? "" : ` ${name}`}`),
  );

export const whyNot = (item, verdict) => item.actions.find((action) => action.verdict === verdict).unavailable;
