import { expect, test } from "vitest";
import { holdfast } from "./main";

test.each([
  ["--to-fleet 0.3.10 --to-rancher 2.6.7", "Name one version"],
  ["--to-fleet 0.3.10 --to-fleet 0.3.11", "Name one version"],
  ["--to-rancher 2.6.7 --apply cluster.yaml", "one at a time"],
  ["--to-rancher 2.6.7 --delete Namespace/shop", "one at a time"],
  ["--server https://holdfast.example.com", "cannot go with --snapshot"],
  ["--apply - --apply -", "only once"],
  ["--to-fleet 0.3.10 --markdown --json", "does not go with --json"],
])("check %s is refused before anything is read", async (flags, message) => {
  await expect(holdfast(["check", "--snapshot", "nowhere", ...flags.split(" ")])).rejects.toThrow(message);
});
