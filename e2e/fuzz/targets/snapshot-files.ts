import assert from "node:assert";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { stringify } from "yaml";
import * as world from "@/lib/analysis/pending/world.fixture";
import { InputError } from "@/lib/base/errors";
import { snapshotSource } from "@/lib/cluster/snapshot-source";
import { readSnapshot } from "@/lib/kube/snapshot-files";
import { mapped, nested, SLOW_YAML_BLOW_UPS, YAML_BLOW_UPS } from "../blow-ups";
import { pick } from "../recipe";
import { damaged, edited, jsonOf, withDeepValues } from "../spoil";
import { orRefusal, type Target } from "../target";
import { reportsOn } from "./reports";
import { CLAIM, OBJECTS } from "./shop";

const list = (items: object[]) => ({ apiVersion: "v1", kind: "List", items });
const CLUSTER = "clusters/fleet-default/prod-1";
const NOTE = { apiVersion: "holdfast.internal/v1alpha1", kind: "SnapshotNote", metadata: { name: "snapshot" } };
const capabilities = { kubeVersion: "v1.34.0", apiVersions: ["v1"] };

/** The release `shop` has no deployment any more, so its agent is about to uninstall it. */
const FILES = {
  "management/clusters.yaml": list([world.cluster("prod-1")]),
  "management/fleet.json": list([world.gitRepo("infra"), world.bundle("other"), world.deployment("other")]),
  [`${CLUSTER}/holdfast.yaml`]: { ...NOTE, format: 1, gaps: [], exhaustive: true, deployedWhole: true, capabilities },
  [`${CLUSTER}/releases.json`]: list([
    world.release("shop/shop", OBJECTS.slice(0, 3)),
    world.release("shop/other", []),
  ]),
  [`${CLUSTER}/storage.yaml`]: list([CLAIM]),
  [`${CLUSTER}/secrets.yaml`]: list(OBJECTS.slice(1, 3)),
};

const textOf = (name: string, value: unknown) =>
  name.endsWith(".json") ? jsonOf(value) : withDeepValues(stringify(value));
const TEXTS = Object.fromEntries(Object.entries(FILES).map(([name, value]) => [name, textOf(name, value)]));

interface Input {
  name: string;
  text: Buffer | string;
  /** Set when no reader could take it for a list of objects. */
  isUnreadable?: boolean;
}

/** Without these, a snapshot soundly says that there is no such cluster or release. */
const mayRemoveRelease = (name: string) => /\/(clusters\.yaml|releases\.json)$/.test(name);

function readWith({ name, text }: Input) {
  const root = mkdtempSync(join(tmpdir(), "snapshot-"));
  try {
    for (const [file, content] of Object.entries({ ...TEXTS, [name]: text })) {
      mkdirSync(dirname(join(root, file)), { recursive: true });
      writeFileSync(join(root, file), content);
    }
    return readSnapshot(root);
  } finally {
    rmSync(root, { recursive: true });
  }
}

const inObject = (yaml: string) => ({
  name: `${CLUSTER}/more.yaml`,
  text: `apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\n${yaml}`,
});

export const snapshotFiles: Target<Input> = {
  make({ start, edits, damage }) {
    const [name, valid] = pick(Object.entries(FILES), start);
    const value = edited(valid, edits);
    const isUnreadable = !damage.length && value?.kind === "List" && !Array.isArray(value.items ?? []);
    return { name, text: damaged(textOf(name, value), damage), isUnreadable };
  },
  async check(input) {
    const source = await orRefusal(InputError, () => snapshotSource(readWith(input)));
    if (source instanceof InputError) return "refused";
    assert(!input.isUnreadable, "A list whose items cannot be read passes for an empty one");
    const { exitStatus } = await reportsOn(source);
    assert(exitStatus !== 0 || mayRemoveRelease(input.name), "A pending uninstall is reported as clean");
    return "planned";
  },
  blowUps: {
    "deep JSON": () => ({ name: "management/more.json", text: nested(200_000) }),
    ...mapped(YAML_BLOW_UPS, inObject),
  },
  slowBlowUps: mapped(SLOW_YAML_BLOW_UPS, inObject),
};
