import { InputError } from "@/lib/base/errors";

const SHORTEST_KEY = 32;

export const LOOPBACK_NAMES = ["127.0.0.1", "localhost", "[::1]", "::1"];

type OidcFlag = "issuer" | "client-id" | "scopes" | `${"username" | "groups"}-${"claim" | "prefix"}`;
type Flags = { [Name in `oidc-${OidcFlag}` | "public-url" | "rancher-url" | "host" | "snapshot"]?: string } & {
  "token-sign-in"?: boolean;
};
type Environment = Record<string, string | undefined>;

export interface OidcSettings {
  issuer: URL;
  clientId: string;
  clientSecret?: string;
  scopes: string;
  usernameClaim: string;
  usernamePrefix: string;
  groupsClaim: string;
  groupsPrefix: string;
}

export interface SignInSettings {
  publicUrl: URL;
  sessionKey: string;
  oidc?: OidcSettings;
  tokens?: { rancher?: URL };
}

/** Cookies, codes and tokens go to these addresses. */
function safeUrl(flag: string, text: string, example: string) {
  const url = URL.parse(text);
  const isSafe = url?.protocol === "https:" || (url?.protocol === "http:" && LOOPBACK_NAMES.includes(url.hostname));
  if (!url || !isSafe || url.username || url.password || url.search || url.hash)
    throw new InputError(`--${flag} takes an https address with no query or password, such as ${example}.`);
  return url;
}

function originIn(flag: string, text: string, example: string) {
  const url = safeUrl(flag, text, example);
  if (url.pathname !== "/")
    throw new InputError(`--${flag} cannot have a path. Give a host alone, such as ${example}.`);
  return url;
}

function oidcOf(flags: Flags, env: Environment): OidcSettings | undefined {
  const { "oidc-issuer": issuer, "oidc-client-id": clientId } = flags;
  if (!issuer) {
    const stray = Object.entries(flags).find(([name, value]) => name.startsWith("oidc-") && value);
    if (stray) throw new InputError(`--${stray[0]} needs --oidc-issuer.`);
    return undefined;
  }
  if (!clientId) throw new InputError("--oidc-issuer needs --oidc-client-id.");
  const scopes = (flags["oidc-scopes"] || "email profile").split(/[\s,]+/);
  return {
    issuer: safeUrl("oidc-issuer", issuer, "https://login.example.com"),
    clientId,
    clientSecret: env.HOLDFAST_OIDC_CLIENT_SECRET?.trim() || undefined,
    scopes: [...new Set(["openid", ...scopes])].join(" ").trim(),
    usernameClaim: flags["oidc-username-claim"] || "email",
    usernamePrefix: flags["oidc-username-prefix"] ?? "",
    groupsClaim: flags["oidc-groups-claim"] || "groups",
    groupsPrefix: flags["oidc-groups-prefix"] ?? "",
  };
}

function tokensOf({ "token-sign-in": isOn, "rancher-url": rancher }: Flags): SignInSettings["tokens"] {
  if (rancher && !isOn) throw new InputError("--rancher-url needs --token-sign-in.");
  if (!isOn) return undefined;
  return { rancher: rancher ? originIn("rancher-url", rancher, "https://rancher.example.com") : undefined };
}

/** Absent when the dashboard is for one admin on loopback. */
export function signInOf(flags: Flags, env: Environment): SignInSettings | undefined {
  const [oidc, tokens] = [oidcOf(flags, env), tokensOf(flags)];
  const { host, snapshot, "public-url": publicUrl } = flags;
  if (!oidc && !tokens) {
    const isShared = host !== undefined && !LOOPBACK_NAMES.includes(host);
    const needs = "needs a way to sign in: --oidc-issuer or --token-sign-in";
    if (isShared) throw new InputError(`--host ${host} is beyond loopback, and ${needs}.`);
    if (publicUrl) throw new InputError(`--public-url ${needs}.`);
    return undefined;
  }
  if (snapshot !== undefined)
    throw new InputError("--snapshot cannot go with signing in, since permissions are asked of the API server.");
  if (!publicUrl) throw new InputError("Signing in needs --public-url, the address that people open.");
  const sessionKey = env.HOLDFAST_SESSION_KEY?.trim() ?? "";
  if (sessionKey.length < SHORTEST_KEY)
    throw new InputError(
      `HOLDFAST_SESSION_KEY needs at least ${SHORTEST_KEY} random characters, the same on each replica.`,
    );
  return { publicUrl: originIn("public-url", publicUrl, "https://holdfast.example.com"), sessionKey, oidc, tokens };
}
