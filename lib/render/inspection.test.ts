import { expect, it } from "vitest";
import { inspectsLookups } from "./inspection";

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
