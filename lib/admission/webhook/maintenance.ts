import type { Log } from "@/lib/base/log";
import type { KubeClient } from "@/lib/kube/client";
import { ignoring } from "@/lib/kube/errors";
import type { WebhookConfiguration } from "@/lib/kube/resources";
import { withNewKey } from "./paths";
import type { Registrations } from "./registrations";
import type { SharedCertificate } from "./shared-certificate";

const KEY_LIFETIME_MS = 5 * 60_000;

const RENEWAL_NEWS = {
  "make-next": "Made the next certificate, which the API server is told to trust first",
  "serve-next": "Renewed the certificate",
};

const trusts = ({ webhooks = [] }: WebhookConfiguration, caBundle: string) =>
  webhooks.every(({ clientConfig }) => clientConfig.caBundle === caBundle);

const trusting = (configuration: WebhookConfiguration, caBundle: string) => ({
  ...configuration,
  webhooks: configuration.webhooks?.map((hook) => ({ ...hook, clientConfig: { ...hook.clientConfig, caBundle } })),
});

/**
 * What the holder of the Lease does for the webhook itself. It only ever updates a registration, which cannot bring
 * back one that was lifted.
 */
export class WebhookMaintenance {
  /** Unset at first: while no replica ran, the API server quoted the key in its errors. */
  private keyedAt?: number;
  private trusted?: { caBundle: string; since: number };

  constructor(
    private readonly client: KubeClient,
    private readonly registrations: Registrations,
    private readonly log: Log,
  ) {}

  async changeKeys() {
    if (this.keyedAt !== undefined && performance.now() - this.keyedAt < KEY_LIFETIME_MS) return;
    if (await this.update(withNewKey)) this.keyedAt = performance.now();
  }

  async renew(certificate: SharedCertificate, overlapMs: number) {
    const shared = await certificate.read();
    const caBundle = Buffer.from(shared.trusted).toString("base64");
    const isRegistered = this.registrations.main().every(({ configuration }) => trusts(configuration, caBundle));
    if (!isRegistered || this.trusted?.caBundle !== caBundle) this.trusted = { caBundle, since: performance.now() };
    if (!isRegistered) await this.update((configuration) => trusting(configuration, caBundle));
    const isTrusted = isRegistered && performance.now() - this.trusted.since >= overlapMs;
    const step = await certificate.renew(shared, isTrusted).catch(ignoring(409));
    if (step) this.log(RENEWAL_NEWS[step]);
  }

  /** False when a registration had changed meanwhile. */
  private async update(edit: (configuration: WebhookConfiguration) => WebhookConfiguration) {
    const written = this.registrations
      .main()
      .map(({ type, configuration }) => this.client.update(type, edit(configuration)).catch(ignoring(404, 409)));
    return (await Promise.all(written)).every(Boolean);
  }
}
