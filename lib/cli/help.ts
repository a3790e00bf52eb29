const OVERVIEW = `Usage: holdfast [COMMAND] [FLAGS], or holdfast --version

  holdfast             Serve the dashboard, for the current context of your kubeconfig
  holdfast demo        The same, on a sandbox with an incident under way
  holdfast check       Print what is about to be deleted, or what an upgrade or an edit would delete
  holdfast drift       Print what has drifted across the fleet
  holdfast diff        Compare two objects, or two Helm values files
  holdfast snapshot    Save what Holdfast reads, with secret values masked
  holdfast gate        Hold Fleet's deletions and upgrades: serve, install, remove
  holdfast guard       Refuse to delete what is in use on one cluster: serve, install, approve, remove

Add --help to a command for its flags. These are the dashboard's.`;

const KUBECONFIG = `  --kubeconfig F              Default: $KUBECONFIG, then ~/.kube/config
  --context C                 Default: the current one`;

const CLUSTER_CONTEXT = `  --cluster-context NAMESPACE/NAME=CONTEXT
                              Reach a downstream cluster through a context. Can be repeated`;

const SOURCE = `Reading Fleet's management cluster:
${KUBECONFIG}
${CLUSTER_CONTEXT}
  --snapshot DIR              Read a saved snapshot instead`;

const TELEMETRY = `  --health-port N             Serve /healthz, /readyz and /metrics
  --log-format text|json      Default: text`;

const REPORT = `  --json                      Print JSON
  --allow-unread              Exit with 0 when nothing was found, even if a cluster could not be read`;

const DASHBOARD = `${OVERVIEW}

${SOURCE}

Serving:
  --port N                    Default: 4680. 0 picks a free one
  --host H                    Default: 127.0.0.1. Any beyond loopback needs a way to sign in
  --read-only                 Let nobody decide or change a policy
${TELEMETRY}

Signing in, which needs HOLDFAST_SESSION_KEY (docs/reference/access.md):
  --public-url URL            The address that people open
  --oidc-issuer URL, --oidc-client-id ID
                              By OpenID Connect, with HOLDFAST_OIDC_CLIENT_SECRET
  --oidc-scopes S             Default: email profile
  --oidc-username-claim C, --oidc-groups-claim C
                              Default: email, groups
  --oidc-username-prefix P, --oidc-groups-prefix P
                              Put before those names
  --token-sign-in             By a Kubernetes token
  --rancher-url URL           ...or by an API token of this Rancher`;

const DEMO = `Usage: holdfast demo [FLAGS]

Serves the dashboard on a sandbox with an incident under way. It touches none of your clusters.

  --port N                    Default: 4680. 0 picks a free one
  --write-kubeconfig F        Save a kubeconfig for the sandbox's clusters
  --before                    Open a recording from before the upgrade instead`;

const CHECK = `Usage: holdfast check [FLAGS]

Prints what is about to be uninstalled or upgraded. It changes nothing.

  --to-rancher V, --to-fleet V
                              Print what that upgrade would delete
  --markdown                  ...as Markdown, for a change ticket
  --apply FILE                Print what applying these objects would delete. - is standard input. Can be repeated
  --delete KIND/NAMESPACE/NAME
                              The same for deleting one. Can be repeated
${REPORT}

${SOURCE}

Exit status: 0 no harm, 1 harm or an unknown outcome, 2 could not tell.`;

const DRIFT = `Usage: holdfast drift [FLAGS]

Prints what differs from what Fleet deployed, Fleet's false alarms, and ignore rules that cannot work.

${REPORT}

${SOURCE}

Exit status: 0 no drift, 1 drift, 2 could not tell.`;

const DIFF = `Usage: holdfast diff DESIRED LIVE [FLAGS]

Compares a declared object with the live one. It needs no cluster. Each file is YAML or JSON, and - is standard input.

  --values                    Compare two Helm values files instead
  --fleet-yaml F              Honour this file's diff.comparePatches
  --field-manager M           The program that applied the object. Default: Fleet's agent or Helm
  --json                      Print JSON, which holds no values

Exit status: 0 no drift, 1 drift, 2 could not tell.`;

const SNAPSHOT = `Usage: holdfast snapshot DIR [FLAGS]

Saves what Holdfast reads to a new or empty folder, with secret values masked. Open it with --snapshot DIR.

${SOURCE}`;

const webhookFlags = (role: string) => `All take:
${KUBECONFIG}

serve and install:
  --cert-dir DIR              Where tls.crt and tls.key are, or are made. Default: ~/.holdfast/${role}
  --cert-secret NAMESPACE/NAME
                              ...or a Secret in which replicas share them`;

const serveFlags = (port: number) => `serve:
  --host H, --port N          Default: 127.0.0.1, ${port}
  --name HOST                 A name for the certificate that it makes. Can be repeated
  --client-ca-file F          Answer only callers with a certificate from this authority
  --lease-namespace N         Where replicas choose who acts. Default: kube-system
${TELEMETRY}
  --dashboard-url URL         Where its messages link to`;

const INSTALL = `install:
  --url URL, --service NAMESPACE/NAME[:PORT]
                              Where the API server finds it. Give one of the two
  --ca-file F                 The certificate to trust. Default: the one in --cert-dir
  --wait SECONDS              How long to try to reach it. Default: 10
  --once N                    Leave it lifted, unless N is higher than at any earlier install
  --dry-run                   Print the objects, and create none`;

const CONFIRMING = `  --yes                       Do not ask
  --dry-run                   Print what it would do`;

const IF_ALLOWED =
  "  --if-allowed                For remove: do nothing, and succeed, if RBAC forbids it. The chart uses this";

const GATE = `Usage: holdfast gate serve|install|remove [FLAGS]

The gate holds Fleet's deletions and upgrades on the management cluster (docs/concepts/gate.md).

  serve                       Run it. It notifies HOLDFAST_SLACK_URL and HOLDFAST_WEBHOOK_URL
  install                     Register it, once the API server reaches it
  remove                      Unregister it. Fleet may then carry out what was held

${webhookFlags("gate")}

${serveFlags(4681)}
  --audit-retention-days N    Default: 90
${CLUSTER_CONTEXT}

${INSTALL}
  --hold-agents               Also hold the upgrades of Fleet's agents
  --own-bundle NAMESPACE/NAME The Bundle that deploys the gate, whose upgrades are never held
  --trust NAMESPACE/NAME      A service account that may write Holdfast's records. Can be repeated

remove:
${CONFIRMING}
${IF_ALLOWED}`;

const GUARD = `Usage: holdfast guard serve|install|approve ATTEMPT|remove [FLAGS]

The guard refuses to delete a CRD, namespace or volume that is in use on one cluster (docs/concepts/guard.md).

  serve                       Run it
  install                     Register it, once the API server reaches it
  approve ATTEMPT             Carry out what it refused. To list those: kubectl get attempts.holdfast.internal
  remove                      Unregister it

${webhookFlags("guard")}

${serveFlags(4682)}

${INSTALL}
  --own-namespace N           Its own, which is never guarded. Default: that of --service
  --agent-namespace N         Another namespace whose accounts may not write approvals. Can be repeated

approve and remove:
${CONFIRMING}
${IF_ALLOWED}
  --reason TEXT               For approve: why, for the audit log`;

const PAGES = new Map(
  Object.entries({ demo: DEMO, check: CHECK, drift: DRIFT, diff: DIFF, snapshot: SNAPSHOT, gate: GATE, guard: GUARD }),
);

export const helpFor = (command = "") => PAGES.get(command) ?? DASHBOARD;
