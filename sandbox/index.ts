export { startSandbox } from "./start";
export { MissingProgramsError } from "./system/programs";
export type { ClusterSpec, Repo, Sandbox, SandboxCluster, SandboxOptions } from "./types";
