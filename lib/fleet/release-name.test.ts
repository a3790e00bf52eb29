import { expect, test } from "vitest";
import { defaultBundleName, defaultReleaseName } from "./release-name";

const OF_53 = "nv-gpu-feature-discovery-nvidia-gpu-feature-discovery";
const CUT_AT_A_DASH = `${"a".repeat(46)}-and-then-some`;

test.each([
  ["v0.3.4", OF_53, OF_53],
  ["v0.3.5", OF_53, "nv-gpu-feature-discovery-nvidia-gpu-feature-dis-cc187"],
  ["v0.5.1", OF_53, "nv-gpu-feature-discovery-nvidia-gpu-feature-dis-cc187"],
  ["v0.5.1", "my.app", "my.app"],
  ["v0.5.2", CUT_AT_A_DASH, CUT_AT_A_DASH],
  ["v0.5.3", OF_53, OF_53],
  ["v0.5.3", "my.app", "my-app-deaa787f"],
  ["v0.7.0", CUT_AT_A_DASH, expect.stringMatching(/^a{46}--[0-9a-f]{5}$/)],
  ["v0.7.1", CUT_AT_A_DASH, expect.stringMatching(/^a{46}-[0-9a-f]{5}$/)],
  ["v0.16.1", "a--b", "a-b"],
  [undefined, "infra/Longhorn_v1.5", "infra-longhorn-v1-5-3e8a0b05"],
])("agent %s names the release of %s", (version, bundle, name) => {
  expect(defaultReleaseName(bundle, version)).toEqual(name);
});

test.each([
  ["v0.3.9", ".", "infra"],
  ["v0.3.9", "./apps/shop/", "infra-apps-shop"],
  ["v0.3.7", "b".repeat(57), `infra-${"b".repeat(57)}`],
  ["v0.3.8", "b".repeat(57), expect.stringMatching(/^infra-b{51}-[0-9a-f]{5}$/)],
  ["v0.3.11", "Longhorn_v1.5", "infra-longhorn-v1-5"],
  ["v0.4.0", "Longhorn_v1.5", "infra-longhorn-v1-5-3e8a0b05"],
  ["v0.5.2", "b".repeat(47), expect.stringMatching(/^infra-b{41}-[0-9a-f]{5}$/)],
  ["v0.5.3", "b".repeat(47), `infra-${"b".repeat(47)}`],
])("the git job of %s names the bundle of %s", (version, folder, name) => {
  expect(defaultBundleName("infra", folder, version)).toEqual(name);
});
