import { secretLeaves } from "@/lib/helm/secret-values";
import { parseValues, type Values } from "@/lib/helm/yaml";
import type { Secrecy } from "../secrecy";

/** What `helm get values` prints first, unless it is given `-o yaml`. */
const HEADING = /^\uFEFF?(USER-SUPPLIED|COMPUTED) VALUES:(?=\r?\n|$)/;

/** A values file that someone saved or pasted. Throws a `YamlError`. */
export const parseValuesFile = (text: string): Values => parseValues(text.replace(HEADING, ""));

/** A file's credentials can stand elsewhere in it too. An object that is given as values has copies of itself in annotations. */
export const secrecyOfFile = (values: Values): Secrecy => ({
  paths: values.apiVersion && values.kind ? ["/metadata/annotations"] : [],
  fromSecrets: [],
  credentials: secretLeaves(values, false),
});
