import { X509Certificate } from "node:crypto";
import { present } from "@/lib/base/collections";
import { InputError } from "@/lib/base/errors";
import { DAY_MS } from "@/lib/base/time";
import type { KubeClient } from "@/lib/kube/client";
import { retryingConflicts } from "@/lib/kube/errors";
import { type Address, addressText, type Secret } from "@/lib/kube/object";
import { SECRETS } from "@/lib/kube/resources";
import { type KeyPair, selfSigned, uncoveredHost } from "./certificate";

const LIFETIME_MS = 365 * DAY_MS;
const RENEW_WITHIN_MS = 120 * DAY_MS;

/** What the replicas' Secret holds. A renewal first adds `next` to what is trusted, and only later serves it. */
export interface Shared {
  serving: KeyPair;
  next?: KeyPair;
  /** For the `caBundle`: the newest two certificates. */
  trusted: string;
}

export function sharedIn({ data = {} }: Secret): Shared | undefined {
  const text = (name: string) => Buffer.from(data[name] ?? "", "base64").toString();
  const pair = (name: string) => ({ cert: text(`${name}.crt`), key: text(`${name}.key`) });
  if (!data["tls.crt"]) return undefined;
  return {
    serving: pair("tls"),
    next: data["next.crt"] ? pair("next") : undefined,
    trusted: text("ca.crt") || text("tls.crt"),
  };
}

export function holding(secret: Secret, { serving, next, trusted }: Shared): Secret {
  const files = {
    "tls.crt": serving.cert,
    "tls.key": serving.key,
    "ca.crt": trusted,
    ...(next && { "next.crt": next.cert, "next.key": next.key }),
  };
  const data = Object.entries(files).map(([name, text]) => [name, Buffer.from(text).toString("base64")]);
  return { ...secret, data: Object.fromEntries(data) };
}

/** `isTrusted` says that every API server has had time to learn of `trusted`. */
export function renewalStep({ serving, next }: Shared, hosts: string[], now: number, isTrusted: boolean) {
  const leftMs = Date.parse(new X509Certificate(serving.cert).validTo) - now;
  const isUseless = leftMs <= 0 || uncoveredHost(serving.cert, hosts) !== undefined;
  if (next) return isTrusted || isUseless ? "serve-next" : undefined;
  return isUseless || leftMs < RENEW_WITHIN_MS ? "make-next" : undefined;
}

async function secretAt(client: KubeClient, address: Address) {
  const secret = await client.find(SECRETS, address);
  if (!secret)
    throw new InputError(`--cert-secret names ${addressText(address)}, and there is no such Secret. Create it, empty.`);
  return secret;
}

export async function trustedAt(client: KubeClient, address: Address) {
  return sharedIn(await secretAt(client, address))?.trusted;
}

/** A self-signed certificate in a Secret, which the first replica makes and all serve. */
export class SharedCertificate {
  constructor(
    private readonly client: KubeClient,
    private readonly address: Address,
    private readonly hosts: string[],
  ) {}

  read() {
    return retryingConflicts(async () => {
      const secret = await secretAt(this.client, this.address);
      const stored = sharedIn(secret);
      if (stored) return { secret, ...stored };
      const serving = await selfSigned(this.hosts, LIFETIME_MS);
      const shared: Shared = { serving, trusted: serving.cert };
      return { secret: await this.client.update(SECRETS, holding(secret, shared)), ...shared };
    });
  }

  /** Takes the step that is due, if any, and says which. */
  async renew({ secret, ...shared }: Shared & { secret: Secret }, isTrusted: boolean) {
    const step = renewalStep(shared, this.hosts, Date.now(), isTrusted);
    if (!step) return undefined;
    const { serving, next, trusted } = shared;
    const made = next ? undefined : await selfSigned(this.hosts, LIFETIME_MS);
    const renewed = next
      ? { serving: next, trusted }
      : { serving, next: made, trusted: present([serving.cert, made?.cert]).join("\n") };
    await this.client.update(SECRETS, holding(secret, renewed));
    return step;
  }
}
