import { expect, test } from "vitest";
import { urls } from "@/components/shell/navigation/urls";
import { placeIn } from "./paths";

test.each([
  ["fleet-default/shop", undefined],
  ["on/on", undefined],
  ["fleet-default/shop", "fleet-default/prod-1"],
  ["on/on", "on/on"],
  ["by-hand", "fleet-default/prod-1"],
  ["by-hand", "cluster-gone"],
])("the URL of %s on %s is read back", (bundle, cluster) => {
  const url = cluster ? urls.deployment(bundle, cluster) : urls.bundle(bundle);
  expect(placeIn(url.split("/").slice(2))).toEqual({ bundle, cluster });
});
