import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { contextFlags } from "./shell";

const wordsOf = (flags) =>
  execFileSync("sh", ["-c", `printf '%s\\n' ${flags}`], { encoding: "utf8" })
    .trim()
    .split("\n");

test("a context and its file reach the program as they are", () => {
  const context = { name: "ana's $HOME `prod`", file: "/my files/config" };
  expect(wordsOf(contextFlags("a/b", context))).toEqual([`--kubeconfig=${context.file}`, `--context=${context.name}`]);
  expect(wordsOf(contextFlags("a/b", { name: "prod" }, "helm"))).toEqual(["--kube-context=prod"]);
});

test("with no context, a placeholder names the cluster", () => {
  expect(wordsOf(contextFlags("fleet-default/edge-1"))).toEqual(["--context=CONTEXT_OF_fleet-default/edge-1"]);
});
