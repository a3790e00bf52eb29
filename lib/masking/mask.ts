import { createHmac, randomBytes } from "node:crypto";

export type Mask = (value: string | Buffer) => string;

export const MASKS = /masked-[0-9a-f]{16}/g;

/** A keyed hash. Equal values stay equal, and since the key is never shown, a weak password cannot be guessed from its mask. */
export function newMask(): Mask {
  const key = randomBytes(32);
  return (value) => `masked-${createHmac("sha256", key).update(value).digest("hex").slice(0, 16)}`;
}

/** For text that is stored or sent. It must read the same on every replica, and is never compared. */
export const fixedMask: Mask = () => "[masked]";
