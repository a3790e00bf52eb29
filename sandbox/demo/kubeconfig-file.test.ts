import { chmodSync, mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { checkKubeconfigTarget, writeKubeconfig } from "./kubeconfig-file";

const dir = mkdtempSync(join(tmpdir(), "holdfast-test-"));
const source = join(dir, "source");
writeFileSync(source, "kind: Config\n");
afterAll(() => rmSync(dir, { recursive: true }));

test("an earlier demo's file is replaced, and only its owner can read it", () => {
  const file = join(dir, "again");
  writeKubeconfig(source, file);
  chmodSync(file, 0o644);
  writeKubeconfig(source, file);
  expect(statSync(file).mode & 0o777).toBe(0o600);
});

test("anyone else's file is left as it is", () => {
  const file = join(dir, "config");
  writeFileSync(file, "mine");
  expect(() => writeKubeconfig(source, file)).toThrow("the demo did not write it");
  expect(readFileSync(file, "utf8")).toBe("mine");
});

test("a missing folder is reported before anything starts", () => {
  expect(() => checkKubeconfigTarget(join(dir, "missing", "config"))).toThrow("Cannot write the kubeconfig");
});
