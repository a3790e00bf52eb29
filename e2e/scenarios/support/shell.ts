import { execFile } from "node:child_process";
import { writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { promisify } from "node:util";

/** Runs a command that a page gave, as an admin would who puts that cluster's context in the placeholder's place. */
export async function runOnCluster(sandbox, cluster, command) {
  const { dir, programs } = sandbox;
  const KUBECONFIG = join(dir, `${cluster}-only`);
  writeFileSync(KUBECONFIG, await sandbox.cluster(cluster).kubectl(["config", "view", "--minify", "--raw"]));
  await promisify(execFile)("bash", ["-c", command.replaceAll(`CONTEXT_OF_fleet-default/${cluster}`, cluster)], {
    env: { KUBECONFIG, HOME: dir, PATH: dirname(programs.kubectl) + delimiter + process.env.PATH },
  });
}
