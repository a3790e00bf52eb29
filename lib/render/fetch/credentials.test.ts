import { generate } from "selfsigned";
import { expect, test } from "vitest";
import { bundle } from "@/lib/analysis/pending/world.fixture";
import { among, deployment, fetchChart, LOGIN, outcomeOf, PRIVATE, registryWith, secret } from "./fetch.fixture";
import { fetchFiles } from "./index";

const loginsSentTo = ({ requests }) => requests.filter(({ authorization }) => authorization);

test.each([
  ["inIndex", {}],
  ["atUrl", {}],
  ["inOci", {}],
  ["inOci", { tokens: true }],
])("a private chart %s %j needs the right credentials, even once it is cached", async (place, options) => {
  const helm = (await registryWith(["1.0.0"], { ...PRIVATE, ...options }))[place]("1.0.0");
  expect(outcomeOf(await fetchChart(helm, LOGIN))).toBe("1.0.0");
  const { failure } = await fetchChart(helm, { ...LOGIN, password: "LEAK-wrong" });
  expect(failure).toMatch("refused the credentials");
  expect(failure).not.toMatch("LEAK");
  expect(outcomeOf(await fetchChart(helm))).toMatch("wants credentials");
});

test("a login in the address is used, and never quoted", async () => {
  const { host } = await registryWith(["1.0.0"], PRIVATE);
  const from = async (login, path) =>
    outcomeOf(await fetchChart({ repo: `http://${login}@${host}/${path}`, chart: "app" }));
  expect(await from(PRIVATE.login, "charts")).toBe("1.0.0");
  expect(await from("robot:LEAK-wrong", "LEAK-token")).toBe(
    `The chart app could not be fetched: ${host} refused the credentials when asked for index.yaml`,
  );
});

test.each(["inIndex", "inOci"])("a redirect %s to another server carries no credentials", async (place) => {
  const [registry, storage] = await Promise.all([registryWith(["1.0.0"], PRIVATE), registryWith(["1.0.0"])]);
  for (const path of registry.shelves.files.keys()) {
    if (/tgz|blobs/.test(path))
      registry.overrides.set(path, (_, response) => response.writeHead(307, { location: storage.origin + path }).end());
  }
  expect(outcomeOf(await fetchChart(registry[place]("1.0.0"), LOGIN))).toBe("1.0.0");
  expect([storage.requests.length, loginsSentTo(storage)]).toEqual([1, []]);
});

test("a change that is only tried out has its Bundle's credentials, for its Bundle's servers alone", async () => {
  const [own, other] = await Promise.all([registryWith(["1.0.0", "2.0.0"], PRIVATE), registryWith(["1.0.0"], PRIVATE)]);
  const helmChartOptions = { helmOpSecretName: "access" };
  const find = among([
    bundle("app", { helm: own.inIndex("1.0.0"), helmOpOptions: helmChartOptions }),
    secret("fleet-default/access", LOGIN),
  ]);
  const tryOut = async (helm) =>
    outcomeOf(await fetchFiles(find, deployment({ helmChartOptions, stagedOptions: { helm } }), { options: { helm } }));
  expect(await tryOut(own.inIndex("2.0.0"))).toBe("2.0.0");
  expect(await tryOut(other.inIndex("1.0.0"))).toMatch("wants credentials");
  expect(loginsSentTo(other)).toEqual([]);
});

test("nothing is asked for with masked, missing or half credentials", async () => {
  const { inIndex, requests, host } = await registryWith(["1.0.0"]);
  const mask = "masked-0123456789abcdef";
  const helm = inIndex("1.0.0");
  const fetched = await Promise.all([
    fetchChart(helm, { username: mask, password: mask }),
    fetchChart({ ...helm, repo: `http://${mask}@${host}/charts` }),
    fetchChart(helm, {}, { helmOpSecretName: "gone" }),
    fetchChart(helm, { username: "robot" }),
  ]);
  expect(fetched.map(outcomeOf)).toEqual(
    ["are masked", "are masked", "Secret gone, which", "both a username and a password"].map((text) =>
      expect.stringContaining(text),
    ),
  );
  expect(requests).toEqual([]);
});

test.each(["inIndex", "inOci"])("a certificate %s is trusted only as the agent trusts it", async (place) => {
  const extensions = [{ name: "subjectAltName", altNames: [{ type: 7, ip: "127.0.0.1" }] }];
  const { cert, private: key } = await generate(undefined, { keyType: "ec", algorithm: "sha256", extensions });
  const helm = (await registryWith(["1.0.0"], { tls: { cert, key } }))[place]("1.0.0");
  const withTls = async (data, access) => outcomeOf(await fetchChart(helm, { basicHTTP: "false", ...data }, access));
  expect(await withTls({ cacerts: cert })).toBe("1.0.0");
  expect(await withTls({}, { helmOpCABundle: btoa(cert) })).toBe("1.0.0");
  expect(await withTls({}, { helmOpInsecureSkipTLSVerify: true })).toBe("1.0.0");
  expect(await withTls({ insecureSkipVerify: "true" })).toMatch("is not trusted");
});
