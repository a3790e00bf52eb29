import { InputError } from "@/lib/kube/errors";
import { check } from "./check";
import { diff } from "./diff";
import { drift } from "./drift";
import { gate } from "./gate";
import { guard } from "./guard";
import { print, runCommand } from "./run";
import { serve } from "./serve";
import { snapshot } from "./snapshot";

const USAGE = `Usage:
  holdfast [SOURCE] [--port N]                        Serve the dashboard on 127.0.0.1
      --host H --public-url URL SIGN-IN [--read-only] ...or for a team
  holdfast demo [--port N] [--write-kubeconfig F]     The same, on a sandbox with an incident under way
  holdfast demo --before [--port N]                   ...or on a recording from before that upgrade
  holdfast check [SOURCE] [--json] [--allow-unread]   Print what is about to be uninstalled or upgraded
      --to-fleet V | --to-rancher V [--markdown]      ...or what that upgrade would delete
      --apply FILE | --delete KIND/NAMESPACE/NAME     ...or what that change would. Both can be repeated
  holdfast drift [SOURCE] [--json] [--allow-unread]   Print what has drifted across the fleet
  holdfast diff DESIRED LIVE [--values] [--fleet-yaml F] [--field-manager M] [--json]
                                                      Compare two objects, or two Helm values files
  holdfast snapshot DIR [SOURCE]                      Save what Holdfast reads, with secret values masked
  holdfast gate serve [--host H] [--port N] [--name HOST]... [--cert-dir DIR]
  holdfast gate install (--url URL | --service NAMESPACE/NAME[:PORT]) [--ca-file F] [--dry-run]
  holdfast gate remove [--yes] [--dry-run]
  holdfast guard serve [--host H] [--port N] [--name HOST]... [--cert-dir DIR] [--dashboard-url URL]
  holdfast guard install (--url URL | --service NAMESPACE/NAME[:PORT]) [--ca-file F] [--own-namespace N] [--dry-run]
  holdfast guard approve ATTEMPT [--reason TEXT] [--yes] [--dry-run]
  holdfast guard remove [--yes] [--dry-run]

SOURCE is --snapshot DIR, or any of these. "gate serve" takes all three, and the other gate and guard commands the first two:
  --kubeconfig F                             Default: $KUBECONFIG, then ~/.kube/config
  --context C                                The context of Fleet's management cluster
  --cluster-context NAMESPACE/NAME=CONTEXT   Reach a cluster through a context. Can be repeated

SIGN-IN needs HOLDFAST_SESSION_KEY, and is one or both of:
  --oidc-issuer URL --oidc-client-id ID      With HOLDFAST_OIDC_CLIENT_SECRET. docs/access.md has the other --oidc flags
  --token-sign-in [--rancher-url URL]        A Kubernetes or Rancher token

All that serve take [--health-port N] [--log-format text|json]. "gate serve" also takes [--dashboard-url URL] and
[--audit-retention-days N], and notifies HOLDFAST_WEBHOOK_URL and HOLDFAST_SLACK_URL. docs/gate.md has the flags for replicas.

Exit status: 0 nothing found, 1 something found, 2 could not tell.`;

const COMMANDS = new Map([
  ["check", check],
  ["drift", drift],
  ["diff", diff],
  ["snapshot", snapshot],
  ["gate", gate],
  ["guard", guard],
]);

export const main = (args: string[]) =>
  runCommand(async () => {
    if (args.includes("--help") || args.includes("-h")) return void print(USAGE);
    const [name, ...rest] = args;
    if (name === undefined || name.startsWith("-")) return serve(args);
    const command = COMMANDS.get(name);
    if (!command) throw new InputError(`There is no command "${name}". See holdfast --help.`);
    return command(rest);
  });
