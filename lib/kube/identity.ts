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
