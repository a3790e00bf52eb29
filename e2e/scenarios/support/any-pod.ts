import fc from "fast-check";

export const oneOf = fc.constantFrom;

/** An object with the required fields and any of the optional ones. A plain value stands for itself. */
export function some(required, optional = {}) {
  const fields = Object.entries({ ...required, ...optional }).map(([key, value]) => [
    key,
    value instanceof fc.Arbitrary ? value : fc.constant(value),
  ]);
  return fc.record(Object.fromEntries(fields), { requiredKeys: Object.keys(required), noNullPrototype: true });
}

export const listOf = (item, minLength = 0) => fc.array(item, { minLength, maxLength: 3 });
export const keyedBy = (key, item, minLength = 0) =>
  fc.uniqueArray(item, { selector: (it) => it[key], minLength, maxLength: 3 });
export const mapOf = (value) =>
  fc.dictionary(oneOf("tier", "zone", "a.b", "constructor"), value, { maxKeys: 3, noNullPrototype: true });

export const flag = fc.boolean();
export const count = fc.nat(4);
export const word = oneOf("red", "green", "blue", "grey");
export const text = oneOf("", "plain", "0", "false", "1000m", "two\nlines\n", "naïve ☃");
export const labels = mapOf(oneOf("", "red", "1", "true"));
export const port = oneOf(80, 443, 8080, 9090);
export const cpu = oneOf(1, 0.5, "2000m", "0.1", "1.50", "0.0001", "100m", "1e0", "+1", "0", "250000u");
export const memory = oneOf("1024Mi", "0.1Gi", "1000M", "1.5Gi", "1e9", "12E6", 134217728, "2048Ki", "1G");
export const selector = some(
  {},
  {
    matchLabels: labels,
    matchExpressions: listOf(
      fc.oneof(some({ key: word, operator: "In", values: listOf(word, 1) }), some({ key: word, operator: "Exists" })),
    ),
  },
);

const action = fc.oneof(
  some({ httpGet: some({ port: fc.oneof(port, word) }, { path: oneOf("", "/up"), scheme: oneOf("", "HTTPS") }) }),
  some({ exec: some({ command: listOf(word, 1) }) }),
  some({ tcpSocket: some({ port }) }),
  some({ grpc: some({ port }) }),
);
const probe = fc
  .tuple(action, some({}, { initialDelaySeconds: count, timeoutSeconds: count, periodSeconds: count }))
  .map(([what, when]) => ({ ...what, ...when }));

const env = fc.oneof(
  some({ name: word }, { value: fc.oneof(text, oneOf("$(red)", null)) }),
  some({
    name: word,
    valueFrom: fc.oneof(
      some({ fieldRef: { fieldPath: "metadata.name" } }),
      some({ resourceFieldRef: some({ resource: "limits.cpu" }, { divisor: oneOf("1000m", "1m", 1) }) }),
      some({ secretKeyRef: some({ name: word, key: word }, { optional: flag }) }),
    ),
  }),
);

const container = (name, more = {}) =>
  some(
    { name, image: oneOf("app", "app:latest", "app:1.2", "host:5000/app", `app@sha256:${"a".repeat(64)}`) },
    {
      imagePullPolicy: oneOf("", "Always", "Never", null),
      args: listOf(text),
      env: fc.oneof({ weight: 9, arbitrary: keyedBy("name", env) }, listOf(env)),
      envFrom: listOf(some({ configMapRef: some({ name: word }, { optional: flag }) })),
      ports: keyedBy("containerPort", some({ containerPort: port }, { protocol: oneOf("TCP", "UDP"), hostPort: 0 })),
      resources: fc.oneof(
        some({}, { limits: some({}, { cpu, memory }) }),
        some({}, { requests: some({}, { cpu, memory }) }),
      ),
      securityContext: some(
        {},
        {
          privileged: false,
          runAsUser: count,
          readOnlyRootFilesystem: flag,
          capabilities: some({}, { drop: listOf(word) }),
        },
      ),
      volumeMounts: keyedBy(
        "mountPath",
        some({ name: "scratch", mountPath: oneOf("/a", "/b") }, { readOnly: flag, subPath: "" }),
      ),
      stdin: flag,
      ...more,
    },
  );

const volume = fc.oneof(
  some({ name: word }, { emptyDir: some({}, { sizeLimit: memory, medium: oneOf("", "Memory") }) }),
  some({ name: word, configMap: some({ name: word }, { defaultMode: oneOf(0, 256), optional: flag }) }),
  some({ name: word, secret: some({ secretName: word }, { items: listOf(some({ key: word, path: word })) }) }),
  some({ name: word, hostPath: some({ path: "/srv" }, { type: oneOf("", "Directory") }) }),
  some({ name: word, persistentVolumeClaim: some({ claimName: word }, { readOnly: flag }) }),
  some({ name: word, projected: { sources: [{ serviceAccountToken: { path: "token" } }] } }),
  some({ name: word, downwardAPI: { items: [{ path: "labels", fieldRef: { fieldPath: "metadata.labels" } }] } }),
);

const term = some({ topologyKey: word }, { labelSelector: selector, namespaceSelector: selector });

export const podSpec = (required = {}) =>
  some(
    {
      containers: keyedBy(
        "name",
        container(word, { readinessProbe: probe, lifecycle: some({}, { preStop: { httpGet: { port: 80 } } }) }),
        1,
      ),
      volumes: keyedBy("name", volume).map((volumes) => [...volumes, { name: "scratch", emptyDir: {} }]),
      ...required,
    },
    {
      initContainers: keyedBy("name", container(oneOf("first", "second"))),
      hostNetwork: oneOf(false, false, true),
      hostPID: flag,
      automountServiceAccountToken: flag,
      enableServiceLinks: flag,
      serviceAccount: word,
      serviceAccountName: fc.oneof(word, oneOf("")),
      terminationGracePeriodSeconds: count,
      dnsPolicy: oneOf("", "Default"),
      nodeSelector: labels,
      imagePullSecrets: keyedBy("name", some({ name: word })),
      tolerations: listOf(
        some({ key: word }, { operator: oneOf("Exists", "Equal"), value: "", effect: oneOf("", "NoSchedule") }),
      ),
      securityContext: some({}, { runAsNonRoot: flag, fsGroup: count, supplementalGroups: listOf(count) }),
      affinity: some(
        {},
        { podAntiAffinity: some({}, { requiredDuringSchedulingIgnoredDuringExecution: listOf(term) }) },
      ),
      topologySpreadConstraints: keyedBy(
        "topologyKey",
        some({ maxSkew: 1, topologyKey: word, whenUnsatisfiable: "DoNotSchedule" }, { labelSelector: selector }),
      ),
    },
  );
