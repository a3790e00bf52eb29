import { QueryClient, QueryObserver } from "@tanstack/react-query";
import { expect, it } from "vitest";
import { createRefresher } from "./refresher";

it("ends a burst of changes on the newest data, with one request more", async () => {
  const client = new QueryClient();
  let version = 0;
  let requests = 0;
  const queryFn = async () => {
    requests += 1;
    return version;
  };
  const unsubscribe = new QueryObserver(client, { queryKey: ["status"], queryFn }).subscribe(() => {});
  const refresh = createRefresher(client);

  const burst = [1, 2, 3].map((next) => {
    version = next;
    return refresh();
  });
  await Promise.all(burst);
  unsubscribe();

  expect(client.getQueryData(["status"])).toBe(3);
  expect(requests).toBe(2);
});

it.each(["/drift?page=2", "/releases/values"])("keeps deletions fresh while %s has no answer", async (slow) => {
  const client = new QueryClient();
  let version = 0;
  const watch = (path, queryFn) => new QueryObserver(client, { queryKey: [path], queryFn }).subscribe(() => {});
  const stops = [watch(slow, () => new Promise(() => {})), watch("/deletions", async () => version)];
  const refresh = createRefresher(client);

  for (version of [1, 2]) {
    refresh();
    await expect.poll(() => client.getQueryData(["/deletions"])).toBe(version);
  }
  for (const stop of stops) stop();
});

it("asks once for one change, also while another query is under way", async () => {
  const client = new QueryClient();
  let requests = 0;
  const watch = (path, queryFn) => new QueryObserver(client, { queryKey: [path], queryFn }).subscribe(() => {});
  const stops = [watch("/status", async () => ++requests)];
  await expect.poll(() => client.getQueryData(["/status"])).toBe(1);
  stops.push(watch("/deletions", async () => []));

  await createRefresher(client)();
  expect(requests).toBe(2);
  for (const stop of stops) stop();
});
