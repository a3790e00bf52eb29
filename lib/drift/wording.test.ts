import { expect, test } from "vitest";
import { setAt } from "@/lib/kube/pointer";
import { changesText, changeText, placeText } from "./wording";

const POD = "/spec/template/spec";
const API = `${POD}/containers/1`;
const deployment = () => ({
  apiVersion: "apps/v1",
  kind: "Deployment",
  metadata: { name: "web", labels: { team: "shop" } },
  spec: {
    replicas: 2,
    template: {
      spec: {
        tolerations: [{ key: "gpu" }],
        volumes: [{ name: "data", configMap: { name: "web" } }],
        containers: [
          { name: "proxy" },
          {
            name: "api",
            image: "registry.test:5000/api:1.4",
            args: ["-a", "-b"],
            env: [{ name: "LOG_LEVEL", value: "info" }],
            ports: [{ containerPort: 53 }, { containerPort: 53, protocol: "UDP" }],
            volumeMounts: [{ name: "data", mountPath: "/data" }],
          },
        ],
      },
    },
  },
});

test.each([
  ["", "the whole object"],
  ["/spec", "spec"],
  ["/spec/replicas", "replicas"],
  ["/metadata/labels/team", "label team"],
  ["/metadata/annotations/example.com~1owner", "annotation example.com/owner"],
  ["/spec/template/metadata/labels/team", "label team of the pods"],
  ["/spec/selector/matchLabels/app.kubernetes.io~1name", 'selector.matchLabels["app.kubernetes.io/name"]'],
  [`${POD}/tolerations/0/key`, "tolerations[0].key of the pods"],
  [`${POD}/volumes/0/configMap/name`, "configMap.name of volume data"],
  [API, "container api"],
  [`${API}/image`, "image of container api"],
  [`${API}/env`, "env of container api"],
  [`${API}/env/0`, "env LOG_LEVEL of container api"],
  [`${API}/env/0/value`, "env LOG_LEVEL of container api"],
  [`${API}/env/0/valueFrom`, "valueFrom of env LOG_LEVEL of container api"],
  [`${API}/ports/1/name`, "name of port 53/UDP of container api"],
  [`${API}/volumeMounts/0/readOnly`, "readOnly of mount /data of container api"],
  [`${API}/resources/limits/memory`, "resources.limits.memory of container api"],
  ["/data/app.conf", "key app.conf"],
])("%s is %s", (path, words) => {
  expect(placeText(path, deployment())).toBe(words);
});

test("names the items of other lists in place, and calls no template pods that has none", () => {
  const object = { kind: "Rule", spec: { groups: [{ name: "node", rules: [{ expr: "up" }] }], template: {} } };
  expect(placeText("/spec/groups/0/rules/0/expr", object)).toBe("groups[node].rules[0].expr");
  expect(placeText("/spec/template/metadata/labels/a", object)).toBe("template.metadata.labels.a");
  expect(placeText("/spec/jobTemplate/spec/backoffLimit", { kind: "CronJob" })).toBe("backoffLimit of the jobs");
});

test("values keep the keys that their author wrote", () => {
  const values = { data: { size: 1 }, spec: { env: [{ name: "A", value: "1" }] } };
  const said = ["/data/size", "/spec/env/0/value"].map((path) => placeText(path, values, { areValues: true }));
  expect(said).toEqual(["data.size", "spec.env[A].value"]);
});

function said(path: string, before: unknown, after: unknown) {
  const [desired, live] = [before, after].map((value) => {
    const object = deployment();
    setAt(object, path, value);
    return object;
  });
  return changeText({ desiredPath: path, livePath: after === undefined ? undefined : path }, { desired, live });
}

const [MASK, OTHER_MASK] = ["masked-0123456789abcdef", "masked-fedcba9876543210"];

test.each([
  [`${API}/image`, "r.test:5000/api:1.4", "r.test:5000/api:1.5", "image of container api: 1.4 → 1.5"],
  [`${API}/image`, "api:1.4", "other:1.4", "image of container api: api:1.4 → other:1.4"],
  [`${API}/image`, "r.test:5000/a", "r.test:5000/b", "image of container api: r.test:5000/a → r.test:5000/b"],
  [`${API}/env/1`, undefined, { name: "DEBUG", value: "1" }, "env DEBUG of container api: added (1)"],
  [`${API}/env/1`, { name: "DEBUG", value: "1" }, undefined, "env DEBUG of container api: removed (was 1)"],
  [`${POD}/containers/2`, undefined, { name: "shell", image: "sh" }, "container shell: added"],
  [`${API}/args`, ["-a", "-b"], ["-b", "-a"], "args of container api: in another order"],
  [`${API}/args`, ["-a"], ["-a", "-b"], 'args of container api: ["-a"] → ["-a","-b"]'],
  ["/spec/replicas", 14, "14", 'replicas: 14 → "14"'],
  ["/data/a", "", " x", 'key a: "" → " x"'],
  ["/data/a", "x", "\u001b[2J", 'key a: x → "\\u001b[2J"'],
  ["/data/a", MASK, OTHER_MASK, "key a: a secret value changed"],
  ["/data/a", undefined, MASK, "key a: added ([masked])"],
  ["/data/a", "a\n  port 80\nc\n", "a\n  port 81\nc\n", "key a: line 2: port 80 → port 81"],
  ["/data/a", "a\nc\n", "a\nb\nb\nc\n", "key a: 2 lines added at line 2"],
  ["/data/a", "a\nb\nc\n", "x\nb\ny\n", "key a: changed from line 1 on"],
  ["/data/a", `${"x".repeat(99)}1`, `${"x".repeat(99)}2`, `key a: …${"x".repeat(20)}1 → …${"x".repeat(20)}2`],
])("%s from %j to %j", (path, before, after, words) => {
  expect(said(path, before, after)).toBe(words);
});

test("claims no live value where none is known", () => {
  const desired = { spec: { replicas: 2, paused: null } };
  const places = ["/spec/replicas", "/spec/paused"].map((desiredPath) => ({ desiredPath }));
  expect(changesText(places, { desired })).toBe("replicas: should be 2; paused: should not be set");
  expect(changesText(places, { desired }, 1)).toBe("replicas: should be 2; and 1 more");
});

test("claims no change where the verdict is unknown", () => {
  const place = { desiredPath: "/data/a", livePath: "/data/a", verdict: "unknown" } as const;
  const [desired, live] = ["1", "2"].map((a) => ({ data: { a } }));
  expect(changeText(place, { desired, live })).toBe("key a: perhaps 1 → 2");
  expect(changeText({ ...place, livePath: undefined }, { desired, live: {} })).toBe("key a: absent (declared as 1)");
  expect(changeText(place, { desired: {}, live })).toBe("key a: present (2)");
});

test.each([1, MASK])("a value that equals its default, %j, is no changed secret", (a) => {
  const place = { desiredPath: "/a", livePath: "/a", verdict: "equivalent" } as const;
  expect(changeText(place, { desired: { a }, live: { a }, areValues: true })).toBe("a: the same value");
});
