import { LRUCache } from "lru-cache";
import type { Source } from "@/lib/cluster/source";
import { type BundleDeployment, CONTENTS } from "@/lib/fleet/types";
import { chartText } from "@/lib/helm/release";
import { defaultCredentials, secretData } from "@/lib/masking/secret-values";
import { loadBundle } from "@/lib/render/bundle";
import { LIMITS } from "@/lib/render/limits";
import { filesIn } from "../upgrade/staged";

/** What one version of a bundle's files tells, with no cluster and no render. */
export interface FileFacts {
  /** Absent for plain manifests and Kustomize. */
  chart?: string;
  /** Its names, its keys, and what its templates say when they refuse. An error may repeat these. */
  publicTexts: string[];
  /** The data of the Secrets among its plain manifests, and the credentials in its chart's own values. */
  secrets: string[];
  /** Only a render tells which Secrets a kustomization has. */
  isKustomized: boolean;
}

const PUBLIC_TEXTS = [
  /\b(?:fail|required)\s+(?:\(printf\s+)?"((?:[^"\\\n]|\\.){1,500})"/g,
  /\.Values\.([\w.]{1,200})/g,
  /^[ \t-]{0,80}([A-Za-z][\w./-]{0,100}):(?= |$)/gm,
  /\b(?:kind|name): "?([A-Za-z][A-Za-z\d.-]{0,100})"?(?=[ ,}]|$)/gm,
];

/** Every cluster that has a version has the same files. */
const KNOWN = new LRUCache<string, FileFacts>({ max: 50 });

/** Of the version with this `deploymentID`. Absent when Fleet no longer stores its files, or keeps them elsewhere. */
export async function readFileFacts(source: Source, { metadata, spec }: BundleDeployment, deploymentId = "") {
  const [name] = deploymentId.split(":");
  const options = spec?.options ?? {};
  const { chart, repo, version } = options.helm ?? {};
  const key = JSON.stringify([name, metadata.name, chart, repo, version, options.kustomize, options.yaml]);
  if (!name || KNOWN.has(key)) return KNOWN.get(key);
  try {
    const content = (await source.find(CONTENTS, { name }))?.content;
    if (content === undefined) return undefined;
    const files = filesIn(content);
    const bundle = await loadBundle({ bundle: metadata.name, files, options }, LIMITS);
    const inTemplates = [...bundle.chart.templates.values()].flatMap((text) =>
      PUBLIC_TEXTS.flatMap((pattern) => [...text.matchAll(pattern)].map(([, found = ""]) => found)),
    );
    const facts = {
      chart: isMadeByFleet(chartText(bundle.chart.record)) ? undefined : chartText(bundle.chart.record),
      publicTexts: [
        ...new Set(inTemplates),
        ...files.map((file) => file.name),
        ...bundle.rawObjects.flatMap((object) => [object.kind, object.metadata?.name ?? ""]),
      ],
      secrets: [...bundle.rawObjects.flatMap(secretData), ...defaultCredentials(bundle.chart.record.values)],
      isKustomized: Boolean(bundle.kustomization),
    };
    KNOWN.set(key, facts);
    return facts;
  } catch {
    return undefined;
  }
}

/** Fleet wraps a bundle that has no chart in one of this version. */
export const isMadeByFleet = (chart: string | undefined) => / v0\.0\.0(\+|$)/.test(chart ?? "");
