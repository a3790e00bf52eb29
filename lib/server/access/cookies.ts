import { hkdfSync } from "node:crypto";
import { parse, serialize } from "hono/utils/cookie";
import { EncryptJWT, type JWTPayload, jwtDecrypt } from "jose";
import { HttpError } from "../http-error";

/** Browsers drop a cookie of 4 kB, and Node refuses headers of 16 kB. */
const PART_LENGTH = 3_800;
const PARTS = [0, 1, 2];

/** A value that the browser keeps and can neither read nor change. Any replica with the same secret opens it. */
export class SealedCookie<Value extends JWTPayload> {
  private readonly key: Uint8Array;

  constructor(private readonly options: { name: string; secret: string; isSecure: boolean; seconds: number }) {
    this.key = new Uint8Array(hkdfSync("sha256", options.secret, "", options.name, 32));
  }

  async open(header: string | null | undefined): Promise<Value | undefined> {
    const cookies = parse(header ?? "");
    const sealed = PARTS.map((part) => cookies[this.nameOf(part)] ?? "").join("");
    return jwtDecrypt<Value>(sealed, this.key).then(
      ({ payload }) => payload,
      () => undefined,
    );
  }

  /** The `Set-Cookie` headers. */
  async holding(value: Value) {
    const sealed = await new EncryptJWT(value)
      .setProtectedHeader({ alg: "dir", enc: "A256GCM" })
      .setExpirationTime(`${this.options.seconds}s`)
      .encrypt(this.key);
    if (sealed.length > PARTS.length * PART_LENGTH)
      throw new HttpError(
        400,
        "Your groups do not fit in a cookie. Have the provider send only those that Holdfast needs.",
      );
    return this.headersFor(sealed);
  }

  cleared() {
    return this.headersFor("");
  }

  private headersFor(sealed: string) {
    const { isSecure: secure, seconds } = this.options;
    return PARTS.map((part) => {
      const text = sealed.slice(part * PART_LENGTH, (part + 1) * PART_LENGTH);
      const maxAge = text ? seconds : 0;
      return serialize(this.nameOf(part), text, { path: "/", httpOnly: true, sameSite: "Lax", secure, maxAge });
    });
  }

  /** With this prefix, a neighbouring host cannot set it. */
  private nameOf(part: number) {
    return `${this.options.isSecure ? "__Host-" : ""}${this.options.name}-${part}`;
  }
}
