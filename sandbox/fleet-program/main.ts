import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { posix } from "node:path";
import { parseArgs } from "node:util";
import picomatch from "picomatch";
import { stringify } from "yaml";
import { unique } from "@/lib/base/collections";
import { messageOf } from "@/lib/base/errors";
import { LABEL } from "@/lib/fleet/types";
import { bundlesIn } from "../stand-in/apply";
import { helmName } from "../stand-in/names";

/**
 * A stand-in for `fleet --version` and `fleet apply --output FILE`. It builds each Bundle as the sandbox's git job does,
 * so it downloads no chart and reads no `valuesFiles`.
 */

const TEXT = { type: "string" } as const;
const SWITCH = { type: "boolean" } as const;
const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    version: SWITCH,
    output: TEXT,
    "targets-file": TEXT,
    label: TEXT,
    namespace: TEXT,
    "service-account": TEXT,
    "sync-generation": TEXT,
    paused: TEXT,
    "target-namespace": TEXT,
    "keep-resources": SWITCH,
    "delete-namespace": SWITCH,
    "correct-drift": SWITCH,
    "correct-drift-force": SWITCH,
    "correct-drift-keep-fail-history": SWITCH,
    "driven-scan": SWITCH,
    "driven-scan-sep": TEXT,
    "helm-repo-url-regex": TEXT,
    "helm-insecure-skip-tls": SWITCH,
  },
});
const [, name = "", ...paths] = positionals;

const entries = () => readdirSync(".", { recursive: true }).map(String).sort();
const isFolder = (path: string) => Boolean(statSync(path, { throwIfNoEntry: false })?.isDirectory());
const hasFleetYaml = (folder: string) => existsSync(posix.join(folder, "fleet.yaml"));

const hasLooseManifests = (folder: string): boolean =>
  !hasFleetYaml(folder) &&
  readdirSync(folder, { withFileTypes: true }).some((entry) =>
    entry.isDirectory() ? hasLooseManifests(posix.join(folder, entry.name)) : /\.ya?ml$/.test(entry.name),
  );

/** A path that names no folder is no error. */
function scanned(path: string) {
  // Go's glob then looks for a file with an empty name.
  if (/[*?[].*\/$/.test(path)) return [];
  const folders = [".", ...entries().filter(isFolder)];
  const pattern = posix.join(".", path, ".").replace(/\/$/, "");
  const roots = folders.filter((folder) => folder === pattern || picomatch.isMatch(folder, pattern));
  return roots.flatMap((root) =>
    folders.filter((folder) =>
      folder === root
        ? hasFleetYaml(root) || hasLooseManifests(root)
        : (root === "." || folder.startsWith(`${root}/`)) && hasFleetYaml(folder),
    ),
  );
}

function bundlesAt(base: string, options?: string) {
  const names = readdirSync(base, { recursive: true })
    .map(String)
    .filter((file) => !/(^|\/)\./.test(file) && !isFolder(posix.join(base, file)) && file !== options);
  const files = Object.fromEntries(
    names.map((file) => [posix.join(base, file), readFileSync(posix.join(base, file), "utf8")]),
  );
  if (options) files[posix.join(base, "fleet.yaml")] = readFileSync(posix.join(base, options), "utf8");
  const { targets } = JSON.parse(readFileSync(flags["targets-file"] ?? "", "utf8"));
  const spec = {
    targetNamespace: flags["target-namespace"],
    serviceAccount: flags["service-account"],
    keepResources: flags["keep-resources"],
    deleteNamespace: flags["delete-namespace"],
    correctDrift: flags["correct-drift"] && {
      enabled: true,
      force: flags["correct-drift-force"],
      keepFailHistory: flags["correct-drift-keep-fail-history"],
    },
  };
  const commit = process.env.COMMIT ?? "";
  const repo = { name, workspace: flags.namespace ?? "", commit, paths: [base], files, targets, spec };
  const labels = Object.fromEntries((flags.label ?? "").split(",").map((label) => label.split("=")));
  const nameAfter = (...parts: string[]) => helmName(posix.join(name, base, ...parts));
  return bundlesIn(repo)
    .filter((bundle) => bundle.spec.resources?.length)
    .map(({ metadata, ...bundle }) => ({
      ...bundle,
      metadata: {
        ...metadata,
        name: options && metadata.name === nameAfter() ? nameAfter(options.replace(/\.\w+$/, "")) : metadata.name,
        labels: { ...labels, ...metadata.labels, [LABEL.commit]: commit || undefined },
      },
      spec: {
        ...bundle.spec,
        paused: flags.paused === "true" || bundle.spec.paused,
        forceSyncGeneration: Number(flags["sync-generation"]) || undefined,
      },
    }));
}

function built() {
  try {
    if (!flags["driven-scan"]) return unique(paths.flatMap(scanned)).flatMap((folder) => bundlesAt(folder));
    return paths.flatMap((path) => bundlesAt(...(path.split(flags["driven-scan-sep"] ?? ":") as [string, string?])));
  } catch (error) {
    const isYaml = (error as Error).name === "YAMLParseError";
    throw new Error(`failed to process bundle: ${isYaml ? "reading fleet.yaml: " : ""}${messageOf(error)}`);
  }
}

function apply() {
  const bundles = built();
  if (!bundles.length) throw new Error(`no resource found at the following paths to deploy: [${paths.join(" ")}]`);
  // As Fleet writes them: with sorted keys, and no `---` between them.
  const texts = bundles.map((bundle) => stringify(bundle, { sortMapEntries: true, aliasDuplicateObjects: false }));
  writeFileSync(flags.output ?? "", texts.join(""));
}

try {
  if (flags.version) console.log(`fleet version ${process.env.STAND_IN_VERSION} (stand-in)`);
  else apply();
} catch (error) {
  console.error(`time="${new Date().toISOString()}" level=fatal msg=${JSON.stringify(messageOf(error))}`);
  process.exitCode = 1;
}
