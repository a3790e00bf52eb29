export const MIB = 2 ** 20;

export const LIMITS = {
  /** For all the requests that lead to one set of files. */
  seconds: 60,
  indexMiB: 64,
  /** Of an index, what is parsed. */
  entriesMiB: 8,
  downloadMiB: 32,
  unpackedMiB: 64,
  files: 10_000,
  /** All of an archive's `.fleetignore` files. */
  ignoreKiB: 16,
  /** Their bytes times those of all paths, since each rule is tried on each path. */
  ignoreSteps: 200_000_000,
};

/** Its message is shown. So it quotes nothing that a server sent, and of a URL only the host: a path can hold a token. */
export class FetchError extends Error {}
