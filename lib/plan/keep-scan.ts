import { gunzipSync } from "node:zlib";
import type { Content } from "@/lib/fleet/types";
import { filesOfContent } from "./content";

/** For all of a bundle's files together. */
const LARGEST_UNPACKED = 128 * 2 ** 20;

/** Every file of the bundle as text. A packed subchart's files lie in its tar as plain text. */
function* filesOf({ content = "" }: Content) {
  let left = LARGEST_UNPACKED;
  const unzipped = (gzip: Buffer) => {
    const bytes = gunzipSync(gzip, { maxOutputLength: left });
    left -= bytes.length;
    return bytes;
  };
  for (const { name, content: stored = "", encoding } of filesOfContent(content).files) {
    const decoded = Buffer.from(stored, encoding ? "base64" : "utf8");
    const bytes = encoding === "base64+gz" ? unzipped(decoded) : decoded;
    yield { name, text: (name.endsWith(".tgz") ? unzipped(bytes) : bytes).toString() };
  }
}

const ALWAYS_VARIES =
  /(?<![\w.$"-])(lookup|rand(?:AlphaNum|Alpha|Numeric|Ascii|Bytes|Int)|uuidv4|gen(?:CA|PrivateKey|SelfSignedCert|SignedCert)\w*)\b|\.(Release\.Revision)\b/;
const VARIES_AFTER_INSTALL = /\.(Release\.Is(?:Install|Upgrade))\b/;

const ACTION = /\{\{(.*?)(?=\{\{|\}\}|$)/gs;

function varyingCall(text: string, isFirstRevision: boolean) {
  for (const [, action = ""] of text.matchAll(ACTION)) {
    if (/^-?\s*\/\*/.test(action)) continue;
    const match = action.match(ALWAYS_VARIES) ?? (isFirstRevision ? action.match(VARIES_AFTER_INSTALL) : null);
    if (match) return match[1] ?? match[2];
  }
  return undefined;
}

/** With no release record to compare a rendering with, only the templates' text can show that they may render differently. */
export function whyChartMayVary(content: Content, isFirstRevision: boolean): string | undefined {
  try {
    for (const { name, text } of filesOf(content)) {
      const isRendered = /(^|\/)templates\/|\.tgz$|(^|\/)values\.yaml$/.test(name) && !name.endsWith("NOTES.txt");
      const call = isRendered && varyingCall(text, isFirstRevision);
      if (call) return `${name} uses ${call}, so an upgrade could change or drop objects`;
    }
    return undefined;
  } catch {
    return "its Content could not be unpacked";
  }
}
