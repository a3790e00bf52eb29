/** The names and paths by which Holdfast finds its own webhooks. */

export const GATE_NAME = "holdfast-gate";

/** The path carries the choice, since API servers before 1.28 send the agents' deployments either way. */
export const upgradesPath = (holdAgents = false) => (holdAgents ? "/hold-with-agents" : "/hold");

export const GUARD_NAME = "holdfast-guard";
