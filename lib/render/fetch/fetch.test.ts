import { gzipSync } from "node:zlib";
import { expect, test, vi } from "vitest";
import { archiveOf } from "@/sandbox/registry/archive";
import { sha256 } from "./digest";
import { among, deployment, fetchChart, outcomeOf, registryWith, secret } from "./fetch.fixture";
import { DownloadSession } from "./http";
import { fetchFiles } from "./index";
import { LIMITS, MIB } from "./limits";

const VERSIONS = ["0.9.0", "1.0.0", "1.2.0", "1.10.0+build", "1.11.0-rc.1", "2.0.0"];

test.each(["inIndex", "inOci", "atUrl"])("a chart %s comes in the folder where the agent puts it", async (place) => {
  const registry = await registryWith([]);
  registry.shelves.publish("app", "1.0.0", {
    "templates/a.yaml": "kind: A",
    "logo.png": Buffer.from([0xff, 0xfe]),
    ".helmignore": "templates",
    ".hidden/b.yaml": "",
    ".fleetignore": "# notes\r\n*.md\r\ntests/*\r\n",
    "templates/tests/c.yaml": "",
    "README.md": "",
  });
  const helm = registry[place]("1.0.0");
  const folder = `.chart/${sha256([helm.chart, helm.repo, helm.version].join(":"))}/app`;
  expect(await fetchChart(helm)).toEqual({
    files: [
      { name: `${folder}/Chart.yaml`, content: expect.stringContaining("version: 1.0.0") },
      { name: `${folder}/templates/a.yaml`, content: "kind: A" },
      { name: `${folder}/logo.png`, content: "//4=", encoding: "base64" },
    ],
    options: { helm },
    notes: [],
  });
});

test.each(["inIndex", "inOci"])("a range %s takes the highest version, and says that it can move", async (place) => {
  const registry = await registryWith(VERSIONS);
  const [ranged, newest] = await Promise.all(["1.x", ""].map((range) => fetchChart(registry[place](range))));
  expect([ranged, newest].map(outcomeOf)).toEqual(["1.10.0+build", "2.0.0"]);
  expect(ranged.notes).toEqual([expect.stringMatching(/1\.x is 1\.10\.0\+build now.*no new deployment ID/)]);
  expect(newest.notes).toHaveLength(1);
});

test("an OCI reference can name its tag or its digest", async () => {
  const { shelves, inOci } = await registryWith(["2.0.0"]);
  const { digest } = shelves.publish("app", "1.0.0");
  const ending = async (end, version) => outcomeOf(await fetchChart({ repo: inOci().repo + end, version }));
  expect(await ending(":1.0.0")).toBe("1.0.0");
  expect(await ending(`@${digest}`)).toBe("1.0.0");
  expect(await ending(":1.0.0", "2.0.0")).toMatch("differs from the tag");
});

test("a chart is found in an index that is too large to parse whole", async () => {
  const { shelves, inIndex } = await registryWith(["1.0.0"]);
  const other = (name) => `  ${name}:\n${"  - urls:\n    - other.tgz\n    version: 9.0.0\n".repeat(120_000)}`;
  const app =
    "  app:\n  - description: |\n      One\n\n      two\n    urls:\n    - app-1.0.0.tgz\n    version: 1.0.0\n";
  shelves.files.set("/charts/index.yaml", Buffer.from(`entries:\n${other("a")}${app}${other("b")}generated: now\n`));
  expect(outcomeOf(await fetchChart(inIndex("*")))).toBe("1.0.0");
  expect(outcomeOf(await fetchChart({ ...inIndex("*"), chart: "c" }))).toMatch("within the limit of 8 MiB");
});

test.each(["inIndex", "inOci"])("200 clusters cause one download %s, and a range is resolved anew", async (place) => {
  const registry = await registryWith(["1.0.0"]);
  const helm = registry[place]("1.x");
  const now = performance.now.bind(performance);
  const clock = vi.spyOn(performance, "now");
  const minutesLater = async (minutes) => {
    clock.mockImplementation(() => now() + minutes * 60_000);
    return outcomeOf(await fetchChart(helm));
  };
  const all = await Promise.all(Array.from({ length: 200 }, (_, cluster) => fetchChart(helm, {}, { cluster })));
  expect(new Set(all.map(outcomeOf))).toEqual(new Set(["1.0.0"]));
  expect(registry.hits(/index|tags/)).toBe(1);

  await expect.poll(async () => (await minutesLater(1)) && registry.hits(/index|tags/)).toBe(2);
  expect(registry.hits(/tgz|blobs/)).toBe(1);
  registry.shelves.publish("app", "1.1.0");
  await expect.poll(() => minutesLater(2)).toBe("1.1.0");
  clock.mockRestore();
});

test.each([
  ["a missing version", ({ inIndex }) => inIndex("3.0.0"), /^The chart app could not be fetched: .* no version 3.0.0$/],
  ["a missing tag", ({ inOci }) => inOci("3.0.0"), "does not have version 3.0.0"],
  ["a missing file", ({ atUrl }) => atUrl("3.0.0"), "does not have the archive"],
  ["an empty range", ({ inOci }) => inOci(">3"), "has no version in the range >3"],
  ["no range at all", ({ inIndex }) => inIndex("latest"), "neither a version nor a range"],
  ["a missing chart", ({ inIndex }) => ({ ...inIndex(""), chart: "constructor" }), "no chart of that name"],
  ["a path", () => ({ chart: "/srv/charts/app" }), "not an HTTP or HTTPS address"],
  ["a file URL", () => ({ repo: "file:///srv/charts", chart: "app" }), "not an HTTP or HTTPS address"],
  ["a wrong checksum", ({ atUrl }) => ({ chart: `${atUrl("1.0.0").chart}?checksum=md5:00` }), "not match its digest"],
])("%s is a failure", async (_, helmIn, message) => {
  expect((await fetchChart(helmIn(await registryWith(["1.0.0"])))).failure).toMatch(message);
});

test.each(["inIndex", "inOci"])("an archive %s that is not the published one is refused", async (place) => {
  const registry = await registryWith(["1.0.0"]);
  const { files } = registry.shelves;
  for (const path of files.keys()) if (/tgz|blobs/.test(path)) files.set(path, archiveOf({ "app/Chart.yaml": "" }));
  expect((await fetchChart(registry[place]("1.0.0"))).failure).toMatch("does not match its digest");
});

const whole = archiveOf({ "app/Chart.yaml": "name: app" });
const tooMany = Object.fromEntries(Array.from({ length: LIMITS.files + 1 }, (_, name) => [name, ""]));
test.each([
  ["a web page", () => Buffer.from("<html>LEAK"), /not a whole .tgz file$/],
  ["half a file", () => whole.subarray(0, 40), "not a whole .tgz"],
  ["a file packed twice", () => gzipSync(whole), "not a whole .tgz"],
  ["a link", () => archiveOf({ "app/values.yaml": { linkTo: "../other" } }), "holds a link"],
  ["too many files", () => archiveOf(tooMany), "limit of 10000 files"],
  ["too much", () => Buffer.concat(Array(65).fill(gzipSync(Buffer.alloc(MIB)))), "more than the limit of 64 MiB"],
])("%s in the place of an archive is refused", async (_, data, message) => {
  const { shelves, atUrl } = await registryWith([]);
  shelves.files.set("/charts/app-1.0.0.tgz", data());
  expect((await fetchChart(atUrl("1.0.0"))).failure).toMatch(message);
});

test("no path of an archive leaves the chart's folder", async () => {
  const { shelves, atUrl } = await registryWith([]);
  shelves.files.set("/charts/app-1.0.0.tgz", archiveOf({ "../../up": "", "/root": "" }));
  const { files } = await fetchChart(atUrl("1.0.0"));
  expect(files.map(({ name }) => name.replace(/^\.chart\/\w{64}/, ""))).toEqual(["/up", "/root"]);
});

function endless(_, response) {
  const write = () => response.write(Buffer.alloc(MIB));
  response.on("drain", write);
  write();
}
test.each([
  ["never ends", endless, "larger than the limit of 64 MiB"],
  ["is a web page", (_, response) => response.end("<html>LEAK: [</html>"), /is not a Helm repository's index$/],
  ["fails", (_, response) => response.writeHead(503).end("LEAK"), /HTTP status 503 when asked for index.yaml$/],
  ["redirects to itself", ({ url }, response) => response.writeHead(302, { location: url }).end(), "more than 10"],
  ["hangs up", ({ socket }) => socket.destroy(), "cannot be reached"],
])("an index that %s is a failure", async (_, answer, message) => {
  const { overrides, inIndex } = await registryWith([]);
  overrides.set("/charts/index.yaml", answer);
  expect((await fetchChart(inIndex("1.0.0"))).failure).toMatch(message);
});

test("a server that never finishes is given up", async () => {
  const { overrides, origin } = await registryWith([]);
  overrides.set("/slow", (_, response) => response.write("a"));
  const call = { url: new URL("/slow", origin), what: "it", limitMiB: 1 };
  await expect(new DownloadSession({}, 0.05).download(call)).rejects.toThrow("did not send it within 0.05 seconds");
});

test("a bundle in a registry is read with the agent's account, and must match its ID", async () => {
  const { shelves, host } = await registryWith([], { login: "agent:reads" });
  const resources = [{ name: "a.yaml", content: "kind: A" }];
  const content = Buffer.from(JSON.stringify({ resources }));
  const access = { reference: `${host}/fleet/`, basicHTTP: "1", username: "job", password: "writes" };
  const fetchAs = (contentId) => {
    shelves.push(`fleet/${contentId}`, "latest", { "application/fleet.file": content });
    const stored = secret(`fleet-default/${contentId}`, { ...access, agentUsername: "agent", agentPassword: "reads" });
    return fetchFiles(among([stored]), deployment({ ociContents: true }), { options: {}, contentId });
  };
  expect(await fetchAs(`s-${sha256(content).slice(0, 61)}`)).toEqual({ files: resources, options: {}, notes: [] });
  expect((await fetchAs("s-other")).failure).toMatch("does not match the digest in its ID");
});
