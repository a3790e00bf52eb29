import { availableParallelism } from "node:os";

export const MIB = 2 ** 20;

export const LIMITS = {
  /** For one run of `helm` or `kustomize`. */
  seconds: 30,
  memoryMib: 1024,
  /** Of YAML. A release's record must fit into 1 MiB once it is compressed. */
  outputMib: 16,
  /** A bundle's files and the archives among them, together. Helm has the same limit. */
  unpackedMib: 100,
  files: 20_000,
  /** Archives within archives. */
  nesting: 8,
  lookups: 50,
  parallel: Math.min(4, availableParallelism()),
  cacheMib: 128,
};

export type RenderLimits = typeof LIMITS;

/** The input cannot be rendered. `quote` is what a program said, and may hold secret values. */
export class RenderFailure extends Error {
  constructor(
    message: string,
    readonly quote = "",
  ) {
    super(message);
  }
}

/** A program was stopped or could not start, so the same input might be rendered another time. */
export class Interrupted extends RenderFailure {}

/** The chart or the kustomization refused what it was given, and might accept something else. */
export const isRefusal = (error: unknown): error is RenderFailure =>
  error instanceof RenderFailure && !(error instanceof Interrupted) && error.quote !== "";
