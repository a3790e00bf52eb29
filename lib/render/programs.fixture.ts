import { findProgram } from "./programs";

/** A first download can take longer than a test may. A program that is missing fails the tests that need it. */
export async function setup() {
  await Promise.allSettled([findProgram("helm"), findProgram("kustomize")]);
}
