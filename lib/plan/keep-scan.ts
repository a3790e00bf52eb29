import { gunzipSync } from "node:zlib";
import type { Content } from "@/lib/fleet/types";

const LARGEST_CONTENT = 128 * 2 ** 20;

const unzipped = (bytes: Buffer) => gunzipSync(bytes, { maxOutputLength: LARGEST_CONTENT });

/** Every file of the bundle as text. A packed subchart's files lie in its tar as plain text. */
function filesOf({ content = "" }: Content): { name: string; text: string }[] {
  const { resources } = JSON.parse(unzipped(Buffer.from(content, "base64")).toString()) as {
    resources?: { name: string; content?: string; encoding?: string }[];
  };
  return (resources ?? []).map(({ name, content: stored = "", encoding }) => {
    const decoded = Buffer.from(stored, encoding ? "base64" : "utf8");
    const bytes = encoding === "base64+gz" ? unzipped(decoded) : decoded;
    return { name, text: (name.endsWith(".tgz") ? unzipped(bytes) : bytes).toString() };
  });
}

const ALWAYS_VARIES =
  /(?<![\w.$"-])(lookup|rand(?:AlphaNum|Alpha|Numeric|Ascii|Bytes|Int)|uuidv4|gen(?:CA|PrivateKey|SelfSignedCert|SignedCert)\w*)\b|\.(Release\.Revision)\b/;
const VARIES_AFTER_INSTALL = /\.(Release\.Is(?:Install|Upgrade))\b/;

function varyingCall(text: string, isFirstRevision: boolean) {
  for (const part of text.split("{{").slice(1)) {
    const action = part.split("}}", 1)[0] ?? "";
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
