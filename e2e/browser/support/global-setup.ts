import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { startHoldfast } from "./holdfast";

export default async function startDemo() {
  const folder = await mkdtemp(join(tmpdir(), "holdfast-browser-"));
  const kubeconfig = join(folder, "kubeconfig");
  const demo = await startHoldfast(["demo", "--write-kubeconfig", kubeconfig]);
  Object.assign(process.env, { DEMO_URL: demo.url, DEMO_KUBECONFIG: kubeconfig });
  return async () => {
    await demo.stop();
    await rm(folder, { recursive: true, force: true });
  };
}
