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
