import { existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join, resolve } from "node:path";
import { present, someOf } from "@/lib/base/collections";
import { InputError } from "@/lib/base/errors";
import { addressText } from "@/lib/kube/object";
import { textMasker } from "@/lib/masking/text";
import { failureText } from "./failure-text";
import { type Checkout, copyCheckout } from "./fleet-checkout";
import { confine } from "./fleet-confinement";
import { applyArgsOf, foldersOf, type GitJob, helmSecretOf, targetsFileOf } from "./fleet-job";
import { checkOutput, knownSecrets } from "./fleet-output";
import { type FleetProgram, runFleet } from "./fleet-program";
import { RenderFailure } from "./limits";

/** Runs a GitRepo's job on a checkout, with the Bundles going to a file and not to a cluster. */

export interface ApplySetup {
  program: FleetProgram;
  checkout: Checkout;
  /** Has a folder for each Helm Secret, with a file for each of its keys. */
  helmSecrets?: string;
}

/** `fleet apply` does not start without a kubeconfig, though it asks no cluster when it writes to a file. */
const NO_CLUSTER = JSON.stringify({
  apiVersion: "v1",
  kind: "Config",
  clusters: [{ name: "none", cluster: { server: "https://none.invalid" } }],
  contexts: [{ name: "none", context: { cluster: "none" } }],
  "current-context": "none",
});

/** The one failure that comes after the job has pruned. Every other comes before. */
const NO_BUNDLE = /^no resource found at the following paths to deploy: /;
const SCANS_ARE_OFF = /: imagescan is disabled; /;

/** As the job mounts the GitRepo's Helm Secret. */
function helmAccess(job: GitJob, helmSecrets: string | undefined) {
  const secret = helmSecretOf(job);
  const folder = secret && helmSecrets ? resolve(helmSecrets, basename(secret)) : undefined;
  const fileOf = (key: string) => folder && existsSync(join(folder, key)) && join(folder, key);
  const textOf = (key: string) => (fileOf(key) ? readFileSync(String(fileOf(key)), "utf8").trim() : "");
  const fileFlag = (flag: string, key: string) => fileOf(key) && `--${flag}=${fileOf(key)}`;
  const isOn = (key: string) => /^(1|t|true)$/i.test(textOf(key));
  const given = job.spec.helmSecretNameForPaths
    ? [fileFlag("helm-credentials-by-path-file", "secrets-path.yaml")]
    : [
        fileFlag("password-file", "password"),
        fileFlag("ssh-privatekey-file", "ssh-privatekey"),
        fileFlag("cacerts-file", "cacerts"),
        isOn("basicHTTP") && "--helm-basic-http",
      ];
  const isInsecure = job.spec.insecureSkipTLSVerify || isOn("insecureSkipVerify");
  return {
    flags: present([...given, isInsecure && "--helm-insecure-skip-tls"]),
    username: textOf("username"),
    lacks: secret && !present(given).length ? secret : undefined,
  };
}

async function applied(job: GitJob, { program, checkout }: ApplySetup, flags: string[], username: string) {
  const home = realpathSync.native(mkdtempSync(join(tmpdir(), "holdfast-review-")));
  const at = (name: string) => join(home, name);
  try {
    copyCheckout(checkout, at("source"));
    const optionFiles = (job.spec.bundles ?? []).flatMap(({ base, options }) =>
      options ? { base: base ?? "", options } : [],
    );
    const explained = confine(
      at("source"),
      checkout.files.map(({ name }) => name),
      optionFiles,
    );
    mkdirSync(at("tmp"));
    writeFileSync(at("targets.yaml"), targetsFileOf(job));
    writeFileSync(at("no-cluster"), NO_CLUSTER);
    // Not to standard output, where Helm reports on a chart's dependencies.
    const files = [`--output=${at("bundles.yaml")}`, `--targets-file=${at("targets.yaml")}`];
    const { failure } = await runFleet(program.path, ["apply", ...files, ...flags, ...applyArgsOf(job)], at("source"), {
      HOME: home,
      TMPDIR: at("tmp"),
      KUBECONFIG: at("no-cluster"),
      COMMIT: checkout.commit ?? "",
      HELM_USERNAME: username,
      // Two Bundles that are ready at once can each create the file, and the one that is lost would read as pruned.
      FLEET_BUNDLE_CREATION_MAX_CONCURRENCY: "1",
    });
    const bundles = existsSync(at("bundles.yaml")) ? readFileSync(at("bundles.yaml"), "utf8") : "";
    return { bundles, failure: failure && explained(failure).replaceAll(`${at("source")}/`, "") };
  } finally {
    rmSync(home, { recursive: true, force: true });
  }
}

/** `bundles` is empty only if the job would prune them all. Any other failure throws an `InputError`. */
export async function buildBundles(job: GitJob, setup: ApplySetup): Promise<{ bundles: string; notes: string[] }> {
  const name = `GitRepo ${addressText(job)}`;
  const { flags, username, lacks } = helmAccess(job, setup.helmSecrets);
  const first = await applied(job, setup, flags, username);
  const hasScans = SCANS_ARE_OFF.test(first.failure ?? "");
  const { bundles, failure } = hasScans
    ? await applied(job, setup, [...flags, "--imagescan-enabled"], username)
    : first;

  const secrets = knownSecrets(setup.helmSecrets);
  if (!failure && bundles.trim()) {
    checkOutput(name, bundles, secrets);
    const doubt = `${name} has imageScans. Unless they are enabled in Fleet's chart, its job fails and changes nothing.`;
    return { bundles, notes: hasScans ? [doubt] : [] };
  }
  if (!bundles && NO_BUNDLE.test(failure ?? "")) {
    const where = someOf(foldersOf(job), 5);
    const note = `The checkout has no bundle in the paths of ${name} (${where}). Its job prunes every Bundle that it has, and then fails.`;
    return { bundles: "", notes: [note] };
  }
  const why = new RenderFailure(`fleet apply failed for ${name}`, failure ?? "it wrote no Bundle, and gave no reason");
  // Some versions put the key into the address that an error quotes.
  const values = secrets.map(({ value }) => value);
  throw new InputError(
    present([
      textMasker(values)(failureText(why, values)),
      "If Fleet's job fails in the same way, it prunes nothing, but it may update the other bundles.",
      lacks && `That job downloads charts with the Secret ${lacks}. If one needs it, see --helm-secrets.`,
    ]).join(" "),
  );
}
