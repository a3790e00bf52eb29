import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, it, vi } from "vitest";
import { openSource } from "@/lib/cluster/open";
import { writeSnapshotFolder } from "@/lib/kube/snapshot-files";
import { shop, sourceWith, summaryOf, web } from "../forecast/what-if/what-if.fixture";
import { object, release, storage, workload } from "../pending/world.fixture";
import { leaksIn } from "../snapshot/planted.fixture";
import { takeSnapshot } from "../snapshot/take";
import { base64 } from "../upgrade/staged.fixture";
import { reviewed } from "./review.fixture";

const [CLAIM, VOLUME] = storage("web/data");
const LOGIN = object("Secret", "web/login", { data: { password: base64("LEAK-one") } });
const SERVER = workload("StatefulSet", "web/db", {
  volumes: [{ name: "data", persistentVolumeClaim: { claimName: "data" } }],
  containers: [
    {
      name: "db",
      image: "postgres:16",
      volumeMounts: [{ name: "data", mountPath: "/var/lib/postgresql/data" }],
      env: [{ name: "POSTGRES_PASSWORD", valueFrom: { secretKeyRef: { name: "login", key: "password" } } }],
    },
  ],
});
const written = ({ metadata: { name }, status: _, ...rest }) => ({ ...rest, metadata: { name } });
const FILES = {
  "Chart.yaml": "# The database\napiVersion: v2\nname: app\nversion: 2.0.0\n",
  "README.md": "A database",
  "templates/login.yaml":
    "apiVersion: v1\nkind: Secret\nmetadata:\n  name: login\ndata:\n  password: {{ .Values.password | b64enc }}\n",
  "templates/db.yaml": JSON.stringify(written(SERVER), null, 1),
  "templates/claim.yaml": JSON.stringify(written(CLAIM), null, 1),
};
const database = (values = {}, files = {}) =>
  web({
    helm: { values: { password: "LEAK-one", ...values } },
    resources: Object.entries({ ...FILES, ...files }).map(([name, content]) => ({ name, content })),
  });

describe("a review of a snapshot that Holdfast saved", () => {
  const root = mkdtempSync(join(tmpdir(), "snapshot-"));
  const snapshot = join(root, "saved");
  const onMachine = (name) => vi.stubEnv("XDG_STATE_HOME", join(root, name));
  const reportOn = async (bundle) => (await reviewed([shop(), bundle], (await openSource({ snapshot })).source)).report;

  beforeAll(async () => {
    onMachine("first");
    const own = [LOGIN, SERVER, CLAIM];
    const record = release("web/infra-web", own.map(written), { config: { password: "LEAK-one" } });
    const taken = (await takeSnapshot(sourceWith([database()], { downstream: [record, ...own, VOLUME] }))).snapshot;
    for (const [id, inventory] of [[undefined, taken.management], ...taken.clusters])
      writeSnapshotFolder(snapshot, id, inventory);
  });
  beforeEach(() => void onMachine("first"));
  afterEach(() => vi.unstubAllEnvs());
  afterAll(() => rmSync(root, { recursive: true }));

  it("finds no change in an untouched checkout", async () => {
    expect(await reportOn(database())).toMatchObject({ headline: "Merging this alters no deployment", notes: [] });
  });

  it.each([
    ["another password", database({ password: "LEAK-two" })],
    ["the same password beside a change", database({ replicas: 2 })],
  ])("calls %s unknown, since the deployed one is masked", async (_, bundle) => {
    const report = await reportOn(bundle);
    expect(summaryOf(report)).toEqual(["upgrade infra-web unknown"]);
    expect(report.plans[0].unknowns.join()).toContain("The snapshot has masked values of Secret login");
    expect(leaksIn(report)).toEqual([]);
  });

  it("still sees harm", async () => {
    expect((await reportOn(database({}, { "templates/claim.yaml": "" }))).risk).toBe("data-loss");
  });

  it("cannot confirm a password without the key, which is not in the snapshot", async () => {
    const key = readFileSync(join(root, "first/holdfast/snapshot-key"), "utf8").trim();
    expect(readFileSync(join(snapshot, "management/objects.json"), "utf8")).not.toContain(key);
    onMachine("second");
    for (const password of ["LEAK-one", "LEAK-two"])
      expect(await reportOn(database({ password }))).toMatchObject({
        risk: "unknown",
        notes: [expect.stringContaining("HOLDFAST_SNAPSHOT_KEY")],
      });
    vi.stubEnv("HOLDFAST_SNAPSHOT_KEY", key);
    expect((await reportOn(database())).plans).toEqual([]);
  });
});
