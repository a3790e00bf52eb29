import { expect, vi } from "vitest";

export const eventually = (check) => vi.waitFor(check, { timeout: 60_000, interval: 200 });

/** What an admin does in the browser, through the same calls that the pages make. */
export function adminOf(dashboard) {
  async function items(title) {
    // On a busy machine a reading can take longer than a page waits for it.
    await dashboard.tracker.settledItems();
    const { rows } = await dashboard.deletions(new URLSearchParams());
    const deletions = await Promise.all(rows.map(({ id }) => dashboard.deletion(id).catch(() => ({ items: [] }))));
    return deletions
      .flatMap((deletion) => deletion.items.map((item) => ({ ...item, deletion })))
      .filter((item) => item.title === title);
  }

  const decide = (verdict, chosen, more = {}) =>
    dashboard.decide({
      verdict,
      reason: `A test chose to ${verdict}`,
      items: chosen.map(({ id, revision }) => ({ id, revision })),
      confirm: chosen.flatMap(({ confirmNames }) => confirmNames),
      ...more,
    });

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

  return {
    dashboard,
    items,
    decide,
    seeing,
    seeingNo: (title) => seeing(title, {}, 0),
    history: (title) =>
      dashboard
        .history(new URLSearchParams({ q: title }))
        .rows.map(({ kind }) => kind)
        .reverse(),
  };
}

export const outcomesIn = (item) =>
  item.plans.flatMap(({ objects }) =>
    objects.map(({ outcome, kind, name }) => `${outcome} ${kind}${kind === "PersistentVolume" ? "" : ` ${name}`}`),
  );

export const whyNot = (item, verdict) => item.actions.find((action) => action.verdict === verdict).unavailable;
