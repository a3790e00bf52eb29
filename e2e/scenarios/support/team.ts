import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { stringify } from "yaml";
import { listen } from "@/lib/base/listen";
import { startHoldfast } from "../../browser/support/holdfast";
import { PUBLIC_URL } from "./holdfast-chart";

const SESSION_KEY = "k".repeat(32);
const RBAC = "rbac.authorization.k8s.io";

/** Binds one of the shipped roles in a workspace, or with none across the cluster. */
export const bindingOf = (name, role, subject, namespace) => ({
  apiVersion: `${RBAC}/v1`,
  kind: namespace ? "RoleBinding" : "ClusterRoleBinding",
  metadata: { name, namespace },
  roleRef: { apiGroup: RBAC, kind: "ClusterRole", name: role },
  subjects: [subject],
});

/** A service account with those roles, each as `[role, workspace]`. Returns its token. */
export async function accountWith({ kubectl }, name, ...roles) {
  const account = { kind: "ServiceAccount", name, namespace: "default" };
  const objects = [
    { apiVersion: "v1", kind: account.kind, metadata: { name, namespace: "default" } },
    ...roles.map(([role, workspace], at) => bindingOf(`${name}-${at}`, role, account, workspace)),
  ];
  await kubectl(["apply", "-f", "-"], objects.map((object) => stringify(object)).join("---\n"));
  return (await kubectl(["create", "token", name, "-n", "default"])).trim();
}

/** Does what Rancher's proxy does with a token that it knows: forwards the request as that token's user. */
export async function startRancher(client, users) {
  const seen = [];
  const server = createServer(async (request, response) => {
    const token = request.headers.authorization.replace("Bearer ", "");
    seen.push(token);
    if (!users[token]) return response.writeHead(401).end();
    const review = await client.call({
      method: request.method,
      path: request.url.replace(/^\/k8s\/clusters\/local/, ""),
      headers: { "impersonate-user": users[token].name, "impersonate-group": users[token].groups },
      body: JSON.parse(await text(request)),
    });
    response.writeHead(201).end(JSON.stringify(review));
  });
  return { url: `http://127.0.0.1:${await listen(server, "127.0.0.1", 0)}`, seen, stop: () => server.close() };
}

/** The built dashboard, with a way to call it as the holder of a token. */
export async function startShared(kubeconfig, ...flags) {
  const args = ["--kubeconfig", kubeconfig, "--public-url", PUBLIC_URL, "--token-sign-in", ...flags];
  const { url, stop } = await startHoldfast(args, { HOLDFAST_SESSION_KEY: SESSION_KEY });
  const send = (path, { token, body, headers, method = body === undefined ? "GET" : "POST" } = {}) =>
    fetch(new URL(path, url), {
      method,
      redirect: "manual",
      headers: { ...(token && { authorization: `Bearer ${token}` }), ...headers },
      body: body === undefined ? undefined : JSON.stringify(body),
    });
  return { origin: new URL(url).origin, send, stop, get: async (path, token) => (await send(path, { token })).json() };
}
