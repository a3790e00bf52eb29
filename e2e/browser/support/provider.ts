import { generateKeyPairSync } from "node:crypto";
import { createServer, request as forward } from "node:http";
import Provider from "oidc-provider";
import { listen } from "@/lib/base/listen";

export const CLIENT = { id: "holdfast", secret: "a secret & more" };

async function serve(handler) {
  const server = createServer(handler);
  const url = `http://127.0.0.1:${await listen(server, "127.0.0.1", 0)}`;
  return { url, server, stop: () => server.close().closeAllConnections() };
}

/** A real OpenID provider that insists on PKCE. Any name signs in, as a member of the group before its `@`. */
export async function startProvider(redirectUri) {
  const { url, server, stop } = await serve();
  const key = generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey.export({ format: "jwk" });
  const provider = new Provider(url, {
    clients: [{ client_id: CLIENT.id, client_secret: CLIENT.secret, redirect_uris: [redirectUri] }],
    jwks: { keys: [key] },
    cookies: { keys: ["only for this test"] },
    pkce: { required: () => true },
    claims: { email: ["email", "email_verified"], groups: ["groups"] },
    ttl: { Interaction: 600, Session: 600, Grant: 600, AccessToken: 600, IdToken: 600 },
    conformIdTokenClaims: false,
    findAccount: (_, email) => ({
      accountId: email,
      claims: () => ({ sub: email, email, email_verified: true, groups: [email.split("@")[0]] }),
    }),
  });
  // Its own pages would load a font from another host, and it has no icon.
  provider.use(async (context, next) => {
    await next();
    if (context.path === "/favicon.ico") context.status = 204;
    if (typeof context.body === "string") context.body = context.body.replace(/@import url\([^)]*\);/, "");
  });
  server.on("request", provider.callback());
  return { url, stop };
}

/** Takes turns among the replicas, except that a sign-in never ends on the one where it began. */
export async function startBalancer() {
  const replicas = [];
  let turn = 0;
  const balancer = await serve((request, response) => {
    const step = ["/api/sign-in/oidc", "/api/sign-in/callback"].findIndex((path) => request.url.startsWith(path));
    const { port } = new URL(replicas[step < 0 ? turn++ % replicas.length : step].url);
    const { method, headers, url: path } = request;
    const forwarded = forward({ host: "127.0.0.1", port, path, method, headers }, (answer) =>
      answer.pipe(response.writeHead(answer.statusCode, answer.headers)),
    );
    request.pipe(forwarded).on("error", () => response.destroy());
    response.on("close", () => forwarded.destroy());
  });
  return { ...balancer, replicas };
}
