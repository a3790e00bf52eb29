import { getBOMEncoding } from "@exodus/bytes/encoding-browser.js";

/** The one way from the bytes of a user's file to its text, for the command line and the pages. */

const NOT_TEXT = "it is neither UTF-8 nor UTF-16 with a byte order mark; save it as UTF-8";

/** As `kubectl` reads a file. A byte that it would replace is refused here, since that would show as a difference. */
export function* decodeChunks(chunks: Iterable<Uint8Array>): Generator<string> {
  let decoder: TextDecoder | undefined;
  try {
    for (const chunk of chunks) {
      decoder ??= new TextDecoder(getBOMEncoding(chunk) ?? "utf-8", { fatal: true });
      const text = decoder.decode(chunk, { stream: true });
      if (text.includes("\0")) throw new Error(NOT_TEXT);
      yield text;
    }
    decoder?.decode();
  } catch (error) {
    throw error instanceof TypeError ? new Error(NOT_TEXT) : error;
  }
}

export const decodeFile = (bytes: Uint8Array) => [...decodeChunks([bytes])].join("");

export const textOfUpload = async (file: Blob) => decodeFile(new Uint8Array(await file.arrayBuffer()));
