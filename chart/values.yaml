# docs/reference/chart.md explains these, and each permission that the chart grants.

# full:      the dashboard and the gate, on Fleet's management cluster
# read-only: a dashboard that can change nothing, and no gate
# guard:     the guard alone, on any cluster
mode: full

# Where people open the dashboard, such as https://holdfast.example.com. Notifications and refusals link to it.
publicUrl: ""

image:
  # Build it from the Dockerfile, and push it to your own registry.
  repository: ""
  # By default, the chart's appVersion.
  tag: ""
  pullPolicy: IfNotPresent
  pullSecrets: []

# A Secret that you make in the release's namespace. The guard needs none.
#   sessionKey         at least 32 random characters
#   oidcClientSecret   optional
#   slackUrl           optional
#   webhookUrl         optional
secretName: holdfast

# Set at least one way to sign in.
signIn:
  oidc:
    issuer: ""
    clientId: ""
    # Give these the values that the API server uses, so that RBAC knows people by the same names.
    scopes: ""
    usernameClaim: ""
    usernamePrefix: ""
    groupsClaim: ""
    groupsPrefix: ""
  # With a Kubernetes token.
  token: false
  # With a token of this Rancher, which also turns on Kubernetes' tokens.
  rancherUrl: ""

dashboard:
  # Lets it update any Secret of the management cluster, which a rescue of a release on `local` needs.
  rescueOnLocalCluster: false
  # Lets it create any object on the management cluster, which a restore on `local` needs.
  restoreOnLocalCluster: false
  # Lets it create, patch and delete any object on the management cluster, which a revert of drift on `local` needs,
  # and act as any service account there. That is as much as cluster-admin.
  revertOnLocalCluster: false
  resources:
    requests: { cpu: 100m, memory: 512Mi }

gate:
  # true begins a trial, in which the gate only records what it would have held. false ends it. null changes nothing.
  observe: null
  holdAgents: false
  # NAMESPACE/NAME of the Bundle that deploys this release, if Fleet does.
  ownBundle: ""
  # More service accounts, as NAMESPACE/NAME, that may write Holdfast's records: a backup tool's, say.
  trustedAccounts: []
  auditRetentionDays: 90
  resources:
    requests: { cpu: 100m, memory: 512Mi }

guard:
  # Where Fleet's agent runs, if not in one of Fleet's default namespaces.
  agentNamespaces: []
  resources:
    requests: { cpu: 50m, memory: 256Mi }

# For the gate or the guard.
webhook:
  # A webhook that was lifted stays lifted through upgrades. Raise this number to register it again.
  registration: 1
  # A ConfigMap with ca.crt. Callers then need a client certificate, which the API server must be set up to show.
  clientCaConfigMap: ""
  # The addresses that the API server calls from. With any, a NetworkPolicy keeps all others from the webhook's port.
  apiServerCidrs: []

ingress:
  enabled: false
  className: ""
  annotations: {}
  tlsSecretName: ""

# For each of the dashboard, the gate and the guard.
replicas: 2
logFormat: json
# A ConfigMap with ca.crt, for a private authority behind your identity provider, Rancher or chat.
extraCaConfigMap: ""
extraEnv: []
podAnnotations: {}
nodeSelector: {}
tolerations: []
priorityClassName: ""
