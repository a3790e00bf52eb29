import { expect, it } from "vitest";
import { inspectsLookups, inspectsValues } from "./inspection";

const FOUND = '{{ $s := (lookup "v1" "Secret" "web" "own").data }}';
const KEPT = `{{ define "kept" }}${FOUND}{{ if hasKey $s .key }}{{ index $s .key }}{{ end }}{{ end }}`;
const inspects = (text) => inspectsLookups(new Map([["templates/a.yaml", text]]), ["Secret"]);

it.each([
  `${FOUND}{{ if $s }}{{ $s.password | b64dec | quote }}{{ else if eq .Values.a 1 }}{{ randAlpha 9 }}{{ end }}`,
  `${KEPT}{{ $p := include "kept" (dict "key" (ternary "a" "b" (eq .Values.user "root"))) | trimAll "\\"" }}{{ $p }}`,
  `${FOUND}{{ range $key, $value := $s }}{{ $key }}: {{ $value }}{{ end }}`,
  '{{ if eq (lookup "v1" "ConfigMap" "web" "other").data.a "b" }}{{ end }}',
])("finds no question about a value in %s", (text) => expect(inspects(text)).toBe(false));

it.each([
  '{{ if eq (lookup "v1" "Secret" "web" "own").data.a "b" }}{{ end }}',
  `${FOUND}{{ $short := $s.password | b64dec | len }}`,
  `${FOUND}{{ (fromYaml (b64dec $s.config)).replicas }}`,
  `${FOUND}{{ with $s }}{{ if hasPrefix "a" .password }}{{ end }}{{ end }}`,
  `${FOUND}{{ range $s }}{{ if contains "a" . }}{{ end }}{{ end }}`,
  `${FOUND}{{ include "other" (dict "value" $s.password) }}`,
  `${FOUND}{{ $_ := set .Values "kept" $s.password }}{{ if eq .Values.kept "a" }}{{ end }}`,
  `${KEPT}{{ if include "kept" (dict "key" "a") | eq "b" }}{{ end }}`,
])("finds one in %s", (text) => expect(inspects(text)).toBe(true));

it.each([
  ["{{ .Values.db.password | b64enc | quote }} {{ .Values.db.host | upper }}", false],
  ['{{ if eq .Values.image.tag "a" }}{{ with .Values.labels }}{{ keys . }}{{ end }}{{ end }}', false],
  ['{{ define "a" }}{{ .Values.name | trunc 63 }}{{ end }}{{ include "a" . | upper }}', false],
  ['{{ include (print $.Template.BasePath "/secret.yaml") . | sha256sum }}', false],
  ["{{ toYaml .Values.db | nindent 2 }}", false],
  ['{{ define "a" }}{{ .Values.db.password }}{{ end }}{{ include "a" . | quote }}', false],
  ["password: {{ .Values.db.password }}", true],
  ['{{ .Values.name | quote | printf "%s%s" .Values.db.password }}', true],
  ['{{ $ := .Values.db }}{{ if ne $.password "a" }}{{ end }}', true],
  ['{{ if eq .Values.db.password "a" }}{{ end }}', true],
  ['{{ if eq $.Values.password "in a subchart" }}{{ end }}', true],
  ["{{ with .Values.db }}{{ len .password }}{{ end }}", true],
  ["{{ $v := .Values }}{{ len $v.db.password }}", true],
  ["{{ index .Values.sizes .Values.db.password }}", true],
  ["{{ .Files.Get .Values.db.password }}", true],
  ['{{ index . "Values" }}', true],
  ['{{ contains "a" .Values.YAML }}', true],
  ["{{ with .Values.labels }}{{ else }}{{ toJson . | len }}{{ end }}", true],
  ["{{ with .Values.text }}{{ tpl . $ }}{{ end }}", true],
  ['{{ include "a" .Values.db }}', true],
  ['{{ define "a" }}{{ .Values.db.password }}{{ end }}{{ include "a" . | len }}', true],
  ['{{ include (print $.Template.BasePath "/secret.yaml") . | len }}', true],
  ["{{ include .Values.name . }}", true],
  ['{{ define `a` }}{{ .Values.db.password }}{{ end }}{{ include "a" . | len }}', true],
  ['{{ with .Values.db }}{{ include (print $.Template.BasePath "/a.yaml") . }}{{ end }}', true],
])("%s asks what the value db.password is: %s", (text, expected) => {
  expect(inspectsValues(new Map([["templates/a.yaml", text]]), [["db", "password"]])).toBe(expected);
});
