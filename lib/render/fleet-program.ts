import { type ExecFileException, execFile } from "node:child_process";
import { tmpdir } from "node:os";
import { basename, delimiter, dirname, resolve } from "node:path";
import { InputError } from "@/lib/base/errors";
import { MIB } from "./limits";
import { copiesOf } from "./programs";

/** Finds and runs Fleet's `fleet` program. */

export interface FleetProgram {
  path: string;
  /** `v0.16.1`, or what a build from source calls itself. */
  version: string;
}

/** It downloads every remote chart of a GitRepo. */
const LIMIT_MINUTES = 10;
/** All that it gets of our environment: what it needs to download charts. */
const INHERITED = /^(PATH|(HTTPS?|NO)_PROXY|SSL_CERT_(FILE|DIR))$/i;

export function howToGetFleet(version: string | undefined) {
  const file = `fleet-${process.platform}-${process.arch === "x64" ? "amd64" : process.arch}`;
  const releases = "https://github.com/rancher/fleet/releases";
  const from = version ? `${releases}/download/${version}/${file}` : `${file} from ${releases}`;
  return `Download ${from}, make it executable, and put it on PATH as fleet or name it with --fleet.`;
}

export interface FleetRun {
  output: string;
  log: string;
  /** Set unless it exited with 0. */
  failure?: string;
}

function failureOf({ code, signal, killed }: ExecFileException, log: string) {
  const fatal = log.trimEnd().match(/(?:^|\n)time="[^"\n]*" level=fatal msg=(.*)$/)?.[1];
  if (code === 1 && fatal)
    return fatal.replace(/^"|"$/g, "").replace(/\\(.)/g, (_, it) => (/[nrt]/.test(it) ? " " : it));
  if (killed && !code) return `it did not finish within the limit of ${LIMIT_MINUTES} minutes`;
  return `it stopped (${signal ?? code})${log.trim() && `, and said: ${log.trim().slice(-500)}`}`;
}

export function runFleet(path: string, args: string[], cwd: string, more: Record<string, string> = {}) {
  const inherited = Object.entries(process.env).filter(([name]) => INHERITED.test(name));
  const env = { ...Object.fromEntries(inherited), ...more } as NodeJS.ProcessEnv;
  const limits = { timeout: LIMIT_MINUTES * 60_000, killSignal: "SIGKILL", maxBuffer: 16 * MIB } as const;
  return new Promise<FleetRun>((done) => {
    const child = execFile(path, args, { cwd, env, ...limits }, (error, output, log) =>
      done({ output, log, failure: error ? failureOf(error, log) : undefined }),
    );
    child.stdin?.on("error", () => {}).end();
  });
}

/** `given` is a path, or a name on PATH. `wanted` is the controller's version. */
export async function findFleet(given: string | undefined, wanted: string | undefined): Promise<FleetProgram> {
  const name = given ?? "fleet";
  // A relative entry of PATH would find a program in the checkout, which is not trusted.
  const onPath = (process.env.PATH ?? "").split(delimiter).filter((folder) => folder.startsWith("/"));
  const [path] = name.includes("/") ? copiesOf(basename(name), [dirname(resolve(name))]) : copiesOf(name, onPath);
  const missing =
    given === undefined ? "A review needs Fleet's fleet program" : `--fleet names ${given}, which is no program`;
  if (!path) throw new InputError(`${missing}. ${howToGetFleet(wanted)}`);
  const { output } = await runFleet(path, ["--version"], tmpdir());
  const version = output.match(/^fleet version (\S+) \(/)?.[1];
  if (!version) throw new InputError(`${path} is not the fleet program of Rancher Fleet. ${howToGetFleet(wanted)}`);
  return { path, version };
}
