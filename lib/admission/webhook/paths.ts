import { randomBytes } from "node:crypto";
import type { WebhookConfiguration } from "@/lib/kube/resources";

/**
 * An API server shows no credential to a webhook unless it is configured to. So each registered path begins with a
 * random key, which a caller can only know from the registration.
 */

const KEY = "key-[0-9a-f]{32}";
const IN_A_PATH = new RegExp(`/${KEY}/`, "g");
const KEYED_PATH = new RegExp(`/${KEY}(/[a-z-]+)$`);

/** For a hook that only learns of a request, and never refuses one. */
export const NOTICE_PATH = "/notice";

const newKey = () => `key-${randomBytes(16).toString("hex")}`;

export const keyed = (route: string) => `/${newKey()}${route}`;

export const routeOf = (path: string) => path.match(KEYED_PATH)?.[1];

/** When it cannot reach a webhook, the API server quotes the URL. */
export const withoutKeys = (text: string) => text.replace(IN_A_PATH, "/key-masked/");

/** The paths that the API server calls, less any prefix that is meant for a proxy. */
export const pathsIn = ({ webhooks = [] }: WebhookConfiguration) =>
  webhooks.flatMap(({ clientConfig: { url, service } }) => (url ?? service?.path)?.match(KEYED_PATH)?.[0] ?? []);

export function withNewKey(configuration: WebhookConfiguration): WebhookConfiguration {
  const key = newKey();
  const webhooks = configuration.webhooks?.map((hook) => ({
    ...hook,
    clientConfig: JSON.parse(JSON.stringify(hook.clientConfig).replace(IN_A_PATH, `/${key}/`)),
  }));
  return { ...configuration, webhooks };
}
