import { createHmac, randomBytes } from "node:crypto";
import { generate } from "selfsigned";
import { stringify } from "yaml";
import type { Workspace } from "../system/workspace";

export interface Access {
  context: string;
  server: string;
  namespace?: string;
}

export interface Identity {
  user: string;
  /** For a user that is not known when the API servers start. */
  impersonate?: string;
}

export const serviceAccount = (namespace: string, name: string) => `system:serviceaccount:${namespace}:${name}`;

export type Credentials = Awaited<ReturnType<typeof makeCredentials>>;

/** One serving certificate and one token for each user, good on every cluster of the sandbox. */
export async function makeCredentials(workspace: Workspace, users: string[]) {
  const pems = await generate([{ name: "commonName", value: "holdfast-sandbox" }], {
    keyType: "ec",
    algorithm: "sha256",
    extensions: [
      { name: "basicConstraints", cA: true },
      { name: "subjectAltName", altNames: [{ type: 7, ip: "127.0.0.1" }] },
    ],
  });
  const seed = randomBytes(32);
  const tokenOf = (user: string) => createHmac("sha256", seed).update(user).digest("hex");
  const tokens = [...new Set(users)].map((user) => `${tokenOf(user)},${user},${user},system:masters\n`);
  const authority = Buffer.from(pems.cert).toString("base64");

  return {
    certFile: workspace.write("tls.crt", pems.cert),
    keyFile: workspace.write("tls.key", pems.private),
    tokenFile: workspace.write("tokens.csv", tokens.join("")),
    /** The first context is the current one. */
    kubeconfig: ({ user, impersonate }: Identity, contexts: Access[]) =>
      stringify({
        apiVersion: "v1",
        kind: "Config",
        "current-context": contexts[0]?.context,
        users: [{ name: user, user: { token: tokenOf(user), as: impersonate } }],
        clusters: contexts.map(({ context, server }) => ({
          name: context,
          cluster: { server, "certificate-authority-data": authority },
        })),
        contexts: contexts.map(({ context, namespace }) => ({
          name: context,
          context: { cluster: context, user, namespace },
        })),
      }),
  };
}
