import { gunzipSync, gzipSync } from "node:zlib";
import { z } from "zod";
import type { Source } from "@/lib/cluster/source";
import {
  type BundleDeployment,
  type BundleFile,
  CONTENTS,
  type Content,
  type DeploymentOptions,
} from "@/lib/fleet/types";
import { chartFolder, chartName, type Download } from "./chart";
import { sha256 } from "./digest";
import { FetchError, LIMITS, MIB } from "./limits";
import { parsed } from "./registry";
import { CONTENT } from "./stored-bundle";

export interface WantedDownload {
  options: DeploymentOptions;
  /** The part of a deployment ID before the colon. */
  contentId: string;
}

const SAVED = CONTENT.extend({ notes: z.array(z.string()).default([]) });

/** A snapshot holds each download as a Content of this name. No object on a cluster can have a colon in its name. */
export const savedName = ({ spec }: BundleDeployment, { options, contentId }: WantedDownload) =>
  `saved:${spec?.ociContents ? contentId : sha256(chartFolder(chartName(options)))}`;

/** With no `download`, it says that the files were left out. */
export const contentOf = (name: string, download?: { files: BundleFile[]; notes?: string[] }): Content => ({
  apiVersion: CONTENTS.apiVersion,
  kind: CONTENTS.kind,
  metadata: { name },
  content:
    download && gzipSync(JSON.stringify({ resources: download.files, notes: download.notes })).toString("base64"),
});

/** What the source holds of a download, if it is a snapshot. */
export async function savedDownload(
  find: Source["find"],
  deployment: BundleDeployment,
  wanted: WantedDownload,
): Promise<Download | undefined> {
  const saved = await find(CONTENTS, { name: savedName(deployment, wanted) }).catch(() => undefined);
  if (!saved) return undefined;
  if (!saved.content) throw new FetchError("it was left out of the snapshot");
  const json = gunzipSync(Buffer.from(saved.content, "base64"), { maxOutputLength: 2 * LIMITS.unpackedMiB * MIB });
  const { resources, notes } = parsed(SAVED, json, "what the snapshot holds of it");
  if (deployment.spec?.ociContents) return { files: resources ?? [], notes };
  // The folder is named after the chart's address, in which a login is now masked.
  const folder = chartFolder(chartName(wanted.options));
  return {
    files: (resources ?? []).map((file) => ({ ...file, name: file.name.replace(/^\.chart\/\w+/, folder) })),
    notes,
  };
}
