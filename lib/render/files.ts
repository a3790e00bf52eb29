import { posix } from "node:path";
import { gunzipSync } from "node:zlib";
import { Parser } from "tar";
import type { BundleFile } from "@/lib/fleet/types";
import { MIB, RenderFailure, type RenderLimits } from "./limits";

/** By clean, relative path. */
export type Files = Map<string, Buffer>;

export const escapesFolder = (path: string) => /^(\/|\.\.(\/|$))/.test(posix.normalize(path));

/** The files below a folder, named from there. */
export function within(files: Files, folder: string): Files {
  const prefix = folder === "." ? "" : `${folder}/`;
  return new Map(
    [...files].flatMap(([name, it]) => (name.startsWith(prefix) ? [[name.slice(prefix.length), it]] : [])),
  );
}

export const under = (folder: string, files: Files): Files =>
  new Map([...files].map(([name, content]) => [`${folder}/${name}`, content]));

function cleanName(name: string) {
  if (escapesFolder(name) || name.includes("\0"))
    throw new RenderFailure("A file's name leads out of the bundle", name);
  return posix.normalize(name);
}

const isGzip = (content: Buffer) => content[0] === 0x1f && content[1] === 0x8b;
const SUBCHART_ARCHIVE = /^(charts\/[^/_.][^/]*\/)*charts\/[^/_.][^/]*\.tgz$/;

/** Unpacks one bundle. Everything in it counts against one limit, however deep it is packed. */
export class Unpacker {
  private bytes = 0;
  private count = 0;

  constructor(private readonly limits: RenderLimits) {}

  get size() {
    return this.bytes;
  }

  decode(files: BundleFile[]): Files {
    return new Map(
      files.map(({ name, content = "", encoding = "" }, index) => {
        const clean = cleanName(name || `manifests/file${String(index).padStart(3, "0")}.yaml`);
        const bytes = Buffer.from(content, encoding.startsWith("base64") ? "base64" : "utf8");
        this.countFile();
        return [clean, encoding.endsWith("gz") ? this.gunzip(clean, bytes) : this.counted(bytes)];
      }),
    );
  }

  /** Turns each archive in a chart's `charts` folders into the folder that Helm takes it for. */
  withSubcharts(chart: Files, depth = 0): Files {
    return new Map(
      [...chart].flatMap(([name, content]) => {
        if (!SUBCHART_ARCHIVE.test(name)) return [[name, content]];
        if (depth >= this.limits.nesting)
          throw new RenderFailure(`The chart's archives are nested deeper than the limit of ${this.limits.nesting}`);
        return [...under(`${name}.d`, this.withSubcharts(this.untar(name, content), depth + 1))];
      }),
    );
  }

  private untar(archive: string, content: Buffer): Files {
    const tar = this.gunzip(archive, content);
    const entries: [string, Buffer[]][] = [];
    // The parser would itself unpack a second layer, with no limit.
    let isDamaged = isGzip(tar);
    const parser = new Parser({ strict: true, brotli: false, zstd: false });
    parser.on("error", () => (isDamaged = true));
    parser.on("entry", (entry) => {
      const chunks: Buffer[] = [];
      this.countFile();
      if (entry.type !== "Directory") entries.push([entry.path, chunks]);
      entry.on("data", (chunk: Buffer) => chunks.push(chunk));
    });
    if (!isDamaged) parser.end(tar);
    if (isDamaged) throw new RenderFailure("An archive in the chart is damaged", archive);
    const inChart = (path: string) => cleanName(path.split(/[/\\]/).slice(1).join("/"));
    return new Map(entries.map(([path, chunks]) => [inChart(path), Buffer.concat(chunks)]));
  }

  private gunzip(name: string, content: Buffer) {
    try {
      return this.counted(gunzipSync(content, { maxOutputLength: this.limits.unpackedMib * MIB - this.bytes + 1 }));
    } catch (error) {
      if (error instanceof RangeError || error instanceof RenderFailure) throw this.tooLarge();
      throw new RenderFailure("A compressed file is damaged", name);
    }
  }

  private counted(content: Buffer) {
    this.bytes += content.length;
    if (this.bytes > this.limits.unpackedMib * MIB) throw this.tooLarge();
    return content;
  }

  private countFile() {
    if (++this.count > this.limits.files)
      throw new RenderFailure(`The bundle has more than the limit of ${this.limits.files.toLocaleString("en")} files`);
  }

  private tooLarge() {
    return new RenderFailure(`The bundle unpacks to more than the limit of ${this.limits.unpackedMib} MiB`);
  }
}
