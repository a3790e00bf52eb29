import { expect, test } from "vitest";
import { MASKS } from "@/lib/masking/mask";
import { inputOf } from "@/lib/render/render.fixture";
import { archiveOf } from "@/sandbox/registry/archive";
import { maskedFiles, openedFiles } from "./mask-files";
import { leaksIn } from "./planted.fixture";
import { SnapshotMasker } from "./snapshot-masker";

function masked(files) {
  const masker = new SnapshotMasker();
  const opened = openedFiles(inputOf(files).files);
  return maskedFiles(opened, masker.maskerFor(maskedFiles(opened, masker.maskerFor([])).found)).files;
}

const secret = (body) => `apiVersion: v1\nkind: Secret\nmetadata:\n  name: app\n${body}\n`;
const configMap = (body) => `apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: app\ndata:\n  ${body}\n`;
const KEY = "-----BEGIN RSA PRIVATE KEY-----\n    LEAKkey\n    -----END RSA PRIVATE KEY-----";
const BODIES = [
  secret(`data:\n  a: ${btoa("LEAK-data")}\nstringData:\n  b: |\n    one\n    LEAK-block`),
  secret("stringData: { a: LEAK-flow }").replaceAll("\n", "\r\n"),
  JSON.stringify({
    apiVersion: "v1",
    kind: "List",
    items: [{ apiVersion: "v1", kind: "Secret", stringData: { a: "LEAK" } }],
  }),
  configMap("url: postgres://app:LEAK@db\n  app.ini: |\n    password = LEAK\n  apiToken: LEAK"),
  configMap(`pem: |\n    ${KEY}`),
  `${configMap("a: b # was LEAK")}# LEAK\n`,
  `${secret("stringData:\n  a: LEAK-twice")}---\n${configMap("innocent: say LEAK-twice")}`,
  "apiVersion: v1\nkind: Pod\nspec:\n  containers:\n  - args: [--token, LEAK]\n    env:\n    - { name: DB_PASSWORD, value: LEAK }",
  secret("stringData:\n  a: [LEAK\n b: LEAK"),
];

test.each(BODIES)("no secret is left in %j, as a manifest or as a template", (body) => {
  expect(leaksIn(masked({ "app.yaml": body }))).toEqual([]);
  expect(leaksIn(masked({ "templates/app.yaml": body }))).toEqual([]);
});

test.each([
  secret('data:\n  a: {{ "LEAK" | b64enc }}\n  b: {{ .Values.b | default "LEAK" | b64enc }}\n  c: {{ b64enc `LEAK` }}'),
  secret('stringData:\n{{- if .Values.on }}\n  a: "LEAK-{{ .Values.a }}-LEAK"\n{{- else }}\n  a: LEAK\n{{- end }}'),
  secret('stringData:\n  a: {{ printf "%s:LEAK" .Values.user }}\n  {{- $b := "LEAK" }}\n  b: {{ $b }}'),
  secret("{{ if .Values.on }}stringData:{{ end }}\n  a: LEAK\n{{ toYaml .Values.more }} x\n  b: LEAK"),
  secret("{{ if .Values.plain }}stringData{{ else }}data{{ end }}:\n  a: LEAK"),
  secret("{{ .Values.field }}:\n  a: LEAK\n{{ toYaml .Values.more }} x\n  b: LEAK"),
  secret("{{ if .Values.on }}stringData:\n  a: LEAK\n{{ end }}"),
  configMap('a: {{ .Values.db.password | default "LEAK" }}\n  b: {{ include "c" (dict "password" "LEAK") }}'),
  '{{- $token := "LEAK" }}{{/* LEAK */}}\n{{- define "app.password" -}}\nLEAK\n{{- end }}',
])("no secret is left in the actions of %j", (template) => {
  expect(leaksIn(masked({ "templates/app.yaml": template }))).toEqual([]);
});

test.each([
  ["values", { "values.yaml": "auth:\n  user: LEAK\nextra:\n- kind: Secret\n  data: { a: LEAK }\n# LEAK" }],
  [
    "a name in a credential",
    { "values.yaml": "credentials: { name: LEAK }\ntoken: { name: LEAK }\nauth: { data: { name: LEAK } }" },
  ],
  [
    "a name that a Secret holds",
    { "values.yaml": "auth: { name: LEAK-user }", "a.yaml": secret("stringData: { a: LEAK-user }") },
  ],
  ["fleet.yaml", { "fleet.yaml": "helm:\n  repo: https://me:LEAK@example.com\n  values: { password: LEAK }" }],
  ["a schema", { "values.schema.json": '{"default": "LEAK"}' }],
  ["any other file", { id_rsa: KEY, "notes.txt": "LEAK", "templates/NOTES.txt": "LEAK", ".env": "A=LEAK" }],
  ["bytes", { "store.p12": Buffer.from("\xffLEAK", "latin1"), "a.yaml": Buffer.from("LEAK: a", "utf16le") }],
  ["an archive", { "files/all.tgz": archiveOf({ a: "LEAK" }) }],
  ["a subchart", { "charts/db.tgz": archiveOf({ "db/charts/x.tgz": archiveOf({ "x/values.yaml": "token: LEAK" }) }) }],
  [
    "a file that a Secret reads",
    { "templates/a.yaml": secret('data: {{ (.Files.Glob "in/*").AsSecrets }}'), "in/a.yaml": "a: LEAK" },
  ],
  [
    "a file that it may read",
    { "templates/a.yaml": secret("data: {{ .Files.Get .Values.a }}"), "a.json": '{"a":"LEAK"}' },
  ],
  ["an overlay", { "a.yaml": secret(""), "overlays/prod/a_patch.yaml": "stringData: { a: LEAK }" }],
  [
    "a kustomization",
    {
      "base/kustomization.yaml": JSON.stringify({
        secretGenerator: [{ name: "a", literals: ["a=LEAK-a"], envs: ["a.env"], files: ["key=b.yaml"] }],
        configMapGenerator: [{ name: "b", literals: ["DB_PASSWORD=LEAK-b"], envs: ["b.env"] }],
        patches: [
          { patch: "- { op: add, path: /stringData/a, value: LEAK-c }" },
          { patch: secret("stringData: { a: LEAK-d }") },
        ],
        patchesStrategicMerge: [secret("stringData: { a: LEAK-e }")],
      }),
      "base/a.env": "# LEAK\r\nA=LEAK-f\r\n",
      "base/b.env": "API_TOKEN=LEAK-g\n",
      "base/b.yaml": "a: LEAK-h",
      "base/patch.yaml": "- { op: replace, path: /spec/containers/0/env/0/value, value: LEAK-i }",
    },
  ],
])("no secret is left in %s", (_, files) => {
  expect(leaksIn(masked(files))).toEqual([]);
});

test("a template keeps its logic, its names and what merely points to a secret", () => {
  const template = `{{- if and .Values.on (eq .Values.mode "shared") }}
apiVersion: v1
kind: Secret
metadata: { name: {{ .Values.name | default "app" }} }
stringData:
  password: {{ required "Set a password" .Values.password | quote }}
  {{- range $key, $value := .Values.more }}
  {{ $key }}: "{{ index $value "text" }}"
  {{- end }}
  literal: hunter2
---
kind: Pod
spec:
  automountServiceAccountToken: false
  volumes: [{ secret: { secretName: app } }]
  url: postgres://app:{{ .Values.password }}@db
{{- end }}
`;
  const [{ content }] = masked({ "templates/app.yaml": template });
  expect(content.replace(MASKS, "MASK")).toBe(template.replace("hunter2", '"MASK"'));
});

test("values keep the names and switches that only sound secret", () => {
  const [{ content }] = masked({
    "values.yaml": "createSecretJob: { name: create, user: robot }\ncertSource: auto\npassword: auto\n",
    "templates/a.yaml": '{{ if eq .Values.certSource "auto" }}{{ end }}',
  });
  expect(JSON.parse(content.replace(MASKS, "MASK"))).toEqual({
    createSecretJob: { name: "create", user: "MASK" },
    certSource: "auto",
    password: "MASK",
  });
});

test("what holds no secret is saved as it is", () => {
  const files = {
    "app.yaml": configMap("a: b"),
    "templates/a.yaml": configMap('a: {{ .Files.Get "site.conf" | quote }}'),
    "site.conf": "# The site\nlisten 80;\n",
  };
  expect(masked(files)).toEqual(inputOf(files).files);
});
