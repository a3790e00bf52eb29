import { expect, test } from "vitest";
import { clientConfigOf } from "./manifests";
import { pathsIn, routeOf, withNewKey } from "./paths";

test.each([
  ["a URL", { url: "https://gate.example.com/" }],
  ["a URL behind a proxy", { url: "https://example.com/holdfast" }],
  ["a Service", { service: { namespace: "holdfast", name: "gate", port: 443 } }],
])("a new key changes nothing else about %s", (_, place) => {
  const webhooks = ["/admit", "/hold-with-agents"].map((route) => ({
    name: route,
    clientConfig: clientConfigOf({ ...place, caPem: "pem" }, route),
  }));
  const changed = withNewKey({ webhooks });
  const [before, after] = [pathsIn({ webhooks }), pathsIn(changed)];
  expect(after.map(routeOf)).toEqual(["/admit", "/hold-with-agents"]);
  expect(after.filter((path) => before.includes(path))).toEqual([]);
  const restored = after.reduce((text, path, index) => text.replace(path, before[index]), JSON.stringify(changed));
  expect(JSON.parse(restored)).toEqual({ webhooks });
});
