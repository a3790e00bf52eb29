import { expect, test } from "vitest";
import { VALIDATING_WEBHOOKS } from "@/lib/kube/resources";
import { gateConfiguration } from "../gate/manifests";
import { guardConfiguration } from "../guard/manifests";
import { register } from "./register";

const address = { url: "https://example.com", caPem: "pem" };

test.each([
  ["27+", 0],
  ["28+", 4],
])("on Kubernetes 1.%s, %i hooks that refuse by who asks are registered", async (minor, count) => {
  const client = { call: async () => ({ minor }), find: async () => undefined, apply: async (_, object) => object };
  const configurations = [gateConfiguration(address), guardConfiguration(address)];
  const stored = await Promise.all(configurations.map((one) => register(client, VALIDATING_WEBHOOKS, one)));
  const hooks = stored.flatMap(({ webhooks }) => webhooks);
  expect(hooks.filter(({ clientConfig }) => clientConfig.url.endsWith("/records"))).toHaveLength(count);
});
