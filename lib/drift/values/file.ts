import { parseValues, type Values } from "@/lib/helm/yaml";
import { isRecord } from "@/lib/kube/documents";
import type { KubeObject } from "@/lib/kube/object";
import { holdsCredential } from "@/lib/masking/credential-names";
import type { ReleaseSecrets } from "@/lib/masking/release-secrets";
import { liveSecretValues, secretLeaves } from "@/lib/masking/secret-values";

/** What `helm get values` prints first, unless it is given `-o yaml`. */
const HEADING = /^\uFEFF?(USER-SUPPLIED|COMPUTED) VALUES:(?=\r?\n|$)/;

/** A values file that someone saved or pasted. If it was joined from several, each may have begun with a byte order mark. Throws a `YamlError`. */
export const parseValuesFile = (text: string): Values =>
  parseValues(text.replace(HEADING, "").replace(/^\uFEFF/gm, ""));

/** A file's credentials can stand elsewhere in it too. An object that is given as values has copies of itself in annotations. */
export const secretsOfFile = (values: Values): ReleaseSecrets => ({
  paths: values.apiVersion && values.kind ? ["/metadata/annotations"] : [],
  fromSecrets: [],
  credentials: secretLeaves(values, false),
});

function credentialsIn(tree: unknown, parentKey: string): string[] {
  if (Array.isArray(tree)) return tree.flatMap((item) => credentialsIn(item, parentKey));
  if (!isRecord(tree)) return [];
  return Object.entries(tree).flatMap(([key, child]) =>
    typeof child === "string" && holdsCredential(parentKey, tree, key) ? [child] : credentialsIn(child, key),
  );
}

/** With no release record, an object's own fields are all that says what is secret in it. */
export const secretsOfObject = (object: KubeObject): ReleaseSecrets => ({
  paths: [],
  fromSecrets: [],
  credentials: [...credentialsIn(object, ""), ...liveSecretValues([object])],
});
