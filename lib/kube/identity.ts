import type { KubeClient } from "./client";
import { hasStatus } from "./errors";
import type { Connection } from "./kubeconfig";

/** The user as the API server knows it. Before Kubernetes 1.28 it cannot be asked, and the kubeconfig's name must do. */
export async function whoAmI({ client, user }: Connection): Promise<string> {
  const apiVersion = "authentication.k8s.io/v1";
  const review = await client
    .call<{ status?: { userInfo?: { username?: string } } }>({
      method: "POST",
      path: `/apis/${apiVersion}/selfsubjectreviews`,
      action: "create selfsubjectreviews",
      body: { apiVersion, kind: "SelfSubjectReview" },
    })
    .catch(() => undefined);
  return review?.status?.userInfo?.username ?? user;
}

export interface UserInfo {
  username: string;
  uid?: string;
  groups?: string[];
  extra?: Record<string, string[]>;
}

async function review<Status>(client: KubeClient, apiVersion: string, kind: string, spec: object) {
  const plural = `${kind.toLowerCase()}s`;
  const call = { method: "POST", path: `/apis/${apiVersion}/${plural}`, action: `create ${plural}` };
  return (await client.call<{ status: Status }>({ ...call, body: { apiVersion, kind, spec } })).status;
}

/** Absent when the API server does not accept the token. */
export async function userOfToken(client: KubeClient, token: string) {
  type Status = { authenticated?: boolean; user: UserInfo };
  const { authenticated, user } = await review<Status>(client, "authentication.k8s.io/v1", "TokenReview", { token });
  return authenticated ? user : undefined;
}

interface Access {
  verb: string;
  group: string;
  resource: string;
  namespace?: string;
  name?: string;
}

const accessReview = async (client: KubeClient, kind: string, spec: object) =>
  (await review<{ allowed: boolean }>(client, "authorization.k8s.io/v1", kind, spec)).allowed;

export const isAllowed = (client: KubeClient, { username, ...rest }: UserInfo, resourceAttributes: Access) =>
  accessReview(client, "SubjectAccessReview", { user: username, ...rest, resourceAttributes });

export const isSelfAllowed = (client: KubeClient, resourceAttributes: Access) =>
  accessReview(client, "SelfSubjectAccessReview", { resourceAttributes });

/** Ignores a 403 only if the account does lack the right. An API server that is starting answers 403 until it has read its roles. */
export const ignoringMissingRight = (client: KubeClient, access: Access) => async (error: unknown) => {
  if (hasStatus(error, 403) && !(await isSelfAllowed(client, access))) return undefined;
  throw error;
};
