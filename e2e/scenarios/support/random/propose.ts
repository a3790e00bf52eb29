import { execFile } from "node:child_process";
import { mkdirSync, mkdtempSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { stringify } from "yaml";
import { GIT_REPOS, LABEL } from "@/lib/fleet/types";
import { isRecord } from "@/lib/kube/documents";
import { bundlesIn } from "@/sandbox/stand-in/apply";
import { WORKSPACE } from "../world";
import { repoOf } from "./scene";

const patched = (value, patch) =>
  isRecord(patch)
    ? Object.fromEntries(
        Object.entries({ ...value, ...patch })
          .filter(([, child]) => child !== null)
          .map(([key, child]) => [key, key in patch ? patched(value?.[key], child) : child]),
      )
    : patch;

/** What `fleet apply -o -` prints, given anything from no flags to all that the git job has. */
async function printed(sandbox, repo, { dice, prunes }) {
  const flags = dice.pick(prunes ? ["label", "all"] : ["none", "label", "all"]);
  if (sandbox.fleetKind !== "real")
    return bundlesIn(repo)
      .map((bundle) => stringify(bundle))
      .join("");
  const cwd = mkdtempSync(join(sandbox.dir, "tree-"));
  const targets = JSON.stringify({ targets: repo.targets, targetRestrictions: repo.targets });
  for (const [file, text] of Object.entries({ ...repo.files, targets })) {
    mkdirSync(dirname(join(cwd, file)), { recursive: true });
    writeFileSync(join(cwd, file), text);
  }
  const label = `--label=${LABEL.repo}=${repo.name}`;
  const args = { none: [], label: [label], all: [label, `--namespace=${WORKSPACE}`, "--targets-file=targets"] }[flags];
  const { stdout } = await promisify(execFile)(
    join(process.env.FLEET_BIN, "fleet"),
    ["apply", "-o", "-", ...args, repo.name, ...repo.paths],
    { cwd, env: { KUBECONFIG: sandbox.kubeconfig } },
  );
  return stdout;
}

/** The change as an admin would give it to Holdfast. */
export async function requestFor({ sandbox, client }, { scene, change, dice }) {
  const { type = GIT_REPOS, name = scene.name } = change;
  if (change.remove) return { delete: [`${type.kind}/${WORKSPACE}/${name}`] };
  const repo = repoOf(scene);
  if (change.git) return { apply: [await printed(sandbox, repo, { dice, ...change })] };
  const { status: _, ...live } = await client.get(type, { namespace: WORKSPACE, name });
  const patch = change.patch ?? { spec: { paths: repo.paths, targets: repo.targets, ...repo.spec } };
  return { apply: [stringify(patched(live, patch))] };
}

export function make({ sandbox, client }, { scene, change }) {
  const address = { namespace: WORKSPACE, name: change.name };
  if (change.remove) return client.delete(change.type, address);
  return change.patch ? client.patch(change.type, address, change.patch) : sandbox.fleet.push(repoOf(scene));
}
