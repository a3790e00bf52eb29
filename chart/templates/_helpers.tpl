{{/* Names are fixed, since a cluster has one gate and one guard. Helpers take (list $ COMPONENT). */}}

{{/* "gate", "guard", or nothing. */}}
{{- define "holdfast.webhook" -}}
{{- get (dict "full" "gate" "guard" "guard") .Values.mode -}}
{{- end -}}

{{- define "holdfast.selector" -}}
app.kubernetes.io/name: holdfast
app.kubernetes.io/component: {{ index . 1 }}
{{- end -}}

{{- define "holdfast.clusterMetadata" -}}
name: holdfast-{{ index . 1 }}
labels:
  {{- include "holdfast.selector" . | nindent 2 }}
  app.kubernetes.io/instance: {{ (index . 0).Release.Name | quote }}
{{- end -}}

{{- define "holdfast.metadata" -}}
namespace: {{ (index . 0).Release.Namespace | quote }}
{{ include "holdfast.clusterMetadata" . }}
{{- end -}}

{{/* It has the release's name, so that a rollback of one release has no rights to the webhook of another. */}}
{{- define "holdfast.rollbackAccount" -}}
{{ printf "%s-rollback" .Release.Name | quote }}
{{- end -}}

{{/* Takes (list $ COMPONENT KIND), and binds the role of that kind and name to the component's account. */}}
{{- define "holdfast.binding" -}}
{{- $kind := index . 2 -}}
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}Binding
metadata:
  {{- include (ternary "holdfast.metadata" "holdfast.clusterMetadata" (eq $kind "Role")) . | nindent 2 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: {{ $kind }}
  name: holdfast-{{ index . 1 }}
subjects:
  - kind: ServiceAccount
    namespace: {{ (index . 0).Release.Namespace | quote }}
    name: holdfast-{{ index . 1 }}
  {{- if and (hasSuffix "-installer" (index . 1)) (eq $kind "ClusterRole") }}
  - kind: ServiceAccount
    namespace: {{ (index . 0).Release.Namespace | quote }}
    name: {{ include "holdfast.rollbackAccount" (index . 0) }}
  {{- end }}
{{- end -}}

{{/* The account, its binding, and the head of its ClusterRole, whose rules follow. */}}
{{- define "holdfast.account" -}}
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "holdfast.metadata" . | nindent 2 }}
---
{{ include "holdfast.binding" (append . "ClusterRole") }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  {{- include "holdfast.clusterMetadata" . | nindent 2 }}
{{- end -}}

{{/* The rules that the dashboard and the gate share. */}}
{{- define "holdfast.recoveryRules" -}}
# Making and ending recovery points on this cluster.
- apiGroups: [holdfast.internal]
  resources: [recoverypoints, recoveryparts]
  verbs: [create, update, delete]
- apiGroups: [""]
  resources: [persistentvolumes]
  verbs: [update]
- apiGroups: [""]
  resources: [secrets]
  resourceNames: [holdfast-recovery-key]
  verbs: [create, patch]
{{- end }}

{{- define "holdfast.readingRules" -}}
# A plan lists every kind, and a chart may deploy, look up or take values from any object.
- apiGroups: ["*"]
  resources: ["*"]
  verbs: [get, list]
# The fleet, and Holdfast's records of it.
- apiGroups: [fleet.cattle.io]
  resources: [gitrepos, helmops, bundles, bundledeployments, clusters, clustergroups, bundlenamespacemappings]
  verbs: [watch]
- apiGroups: [holdfast.internal]
  resources: ["*"]
  verbs: [watch]
# Workspaces, and Helm's records on the local cluster.
- apiGroups: [""]
  resources: [namespaces, secrets]
  verbs: [watch]
# Whether the cluster can have recovery points.
- apiGroups: [apiextensions.k8s.io]
  resources: [customresourcedefinitions]
  verbs: [watch]
# The versions of Fleet and Rancher.
- apiGroups: [apps]
  resources: [deployments, replicasets]
  verbs: [watch]
# Whether the gate and the guard are registered.
- apiGroups: [admissionregistration.k8s.io]
  resources: [validatingwebhookconfigurations, mutatingwebhookconfigurations]
  verbs: [watch]
{{- end -}}

{{/* The fields of a pod's spec that all share. */}}
{{- define "holdfast.pod" -}}
{{- $values := (index . 0).Values -}}
enableServiceLinks: false
securityContext:
  runAsNonRoot: true
  runAsUser: 1000
  runAsGroup: 1000
  seccompProfile: { type: RuntimeDefault }
{{- with $values.image.pullSecrets }}
imagePullSecrets:
  {{- range . }}
  - name: {{ quote . }}
  {{- end }}
{{- end }}
{{- range $field := list "nodeSelector" "tolerations" "priorityClassName" }}
{{- with get $values $field }}
{{ $field }}: {{ toJson . }}
{{- end }}
{{- end }}
{{- end -}}

{{- define "holdfast.container" -}}
name: holdfast
image: {{ printf "%s:%s" .Values.image.repository (.Values.image.tag | default .Chart.AppVersion) | quote }}
imagePullPolicy: {{ .Values.image.pullPolicy }}
terminationMessagePolicy: FallbackToLogsOnError
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: { drop: [ALL] }
{{- end -}}

{{/* A hook. Takes (list $ COMPONENT SETTINGS), where the settings are `on`, `account`, `args` and `retries`. */}}
{{- define "holdfast.job" -}}
{{- $job := index . 2 -}}
apiVersion: batch/v1
kind: Job
metadata:
  {{- include "holdfast.metadata" . | nindent 2 }}
  annotations:
    helm.sh/hook: {{ $job.on }}
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
    {{- /* Fleet's agent gives Helm nowhere to write a hook's log, and crashes. It marks only the chart at the root. */}}
    {{- $chart := (first .).Chart }}
    {{- if and $chart.IsRoot (not (index ($chart.Annotations | default dict) "fleet.cattle.io/bundle-id")) }}
    helm.sh/hook-output-log-policy: hook-succeeded,hook-failed
    {{- end }}
spec:
  backoffLimit: {{ $job.retries }}
  template:
    metadata:
      labels:
        {{- include "holdfast.selector" . | nindent 8 }}
    spec:
      serviceAccountName: {{ $job.account }}
      {{- include "holdfast.pod" . | nindent 6 }}
      restartPolicy: Never
      containers:
        - {{- include "holdfast.container" (index . 0) | nindent 10 }}
          args: {{ toJson $job.args }}
          resources:
            requests: { cpu: 50m, memory: 128Mi }
{{- end -}}

{{/*
A Deployment with its Service and its budget. Takes (list $ COMPONENT SETTINGS), where the settings are `port`,
`servicePort`, `args`, `secretEnv` (from each variable to a key of the Secret) and `configMaps` (from a folder to a name).
*/}}
{{- define "holdfast.server" -}}
{{- $root := index . 0 -}}
{{- $values := $root.Values -}}
{{- $own := index . 2 -}}
{{- $configMaps := dict -}}
{{- range $folder, $name := merge (dict "extra-ca" $values.extraCaConfigMap) ($own.configMaps | default dict) -}}
{{- if $name }}{{ $_ := set $configMaps $folder $name }}{{ end -}}
{{- end -}}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "holdfast.metadata" . | nindent 2 }}
spec:
  replicas: {{ $values.replicas }}
  strategy:
    rollingUpdate: { maxUnavailable: 0, maxSurge: 1 }
  selector:
    matchLabels:
      {{- include "holdfast.selector" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "holdfast.selector" . | nindent 8 }}
      {{- with $values.podAnnotations }}
      annotations: {{ toJson . }}
      {{- end }}
    spec:
      serviceAccountName: holdfast-{{ index . 1 }}
      {{- include "holdfast.pod" . | nindent 6 }}
      terminationGracePeriodSeconds: 60
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              {{- include "holdfast.selector" . | nindent 14 }}
      containers:
        - {{- include "holdfast.container" $root | nindent 10 }}
          args:
            {{- range $own.args }}
            - {{ quote . }}
            {{- end }}
            - --host=0.0.0.0
            - --port={{ $own.port }}
            - --health-port=4690
            - --log-format={{ $values.logFormat }}
          env:
            - { name: HOME, value: /tmp }
            {{- range $name, $key := $own.secretEnv }}
            - name: {{ $name }}
              valueFrom:
                secretKeyRef:
                  name: {{ quote $values.secretName }}
                  key: {{ $key }}
                  optional: {{ ne $key "sessionKey" }}
            {{- end }}
            {{- if $values.extraCaConfigMap }}
            - { name: NODE_EXTRA_CA_CERTS, value: /etc/holdfast/extra-ca/ca.crt }
            {{- end }}
            {{- range $values.extraEnv }}
            - {{ toJson . }}
            {{- end }}
          ports:
            - { name: main, containerPort: {{ $own.port }} }
            - { name: health, containerPort: 4690 }
          # A large fleet takes a while to read.
          startupProbe:
            httpGet: { port: health, path: /healthz }
            periodSeconds: 2
            failureThreshold: 150
          readinessProbe:
            httpGet: { port: health, path: /readyz }
            periodSeconds: 5
            timeoutSeconds: 5
          livenessProbe:
            httpGet: { port: health, path: /healthz }
            timeoutSeconds: 10
            failureThreshold: 6
          # Callers learn a moment later that this pod is going.
          lifecycle:
            preStop:
              exec: { command: [sleep, "5"] }
          resources: {{ toJson (get $values (index . 1)).resources }}
          volumeMounts:
            - { name: tmp, mountPath: /tmp }
            {{- range $folder, $_ := $configMaps }}
            - { name: {{ $folder }}, mountPath: /etc/holdfast/{{ $folder }}, readOnly: true }
            {{- end }}
      volumes:
        # Charts are rendered here.
        - { name: tmp, emptyDir: {} }
        {{- range $folder, $name := $configMaps }}
        - { name: {{ $folder }}, configMap: { name: {{ quote $name }} } }
        {{- end }}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "holdfast.metadata" . | nindent 2 }}
spec:
  selector:
    {{- include "holdfast.selector" . | nindent 4 }}
  ports:
    - { name: main, port: {{ $own.servicePort }}, targetPort: main }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "holdfast.metadata" . | nindent 2 }}
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      {{- include "holdfast.selector" . | nindent 6 }}
{{- end -}}
