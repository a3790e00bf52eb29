import * as client from "openid-client";
import { InputError, messageOf } from "@/lib/base/errors";
import type { UserInfo } from "@/lib/kube/identity";
import { HttpError } from "../http-error";
import type { OidcSettings } from "./settings";

const PATIENCE_SECONDS = 10;
/** Kubernetes' own names, such as `system:masters`, which no provider may hand out. */
const isReserved = (name: string) => name.startsWith("system:");

/** What a browser keeps between leaving for the provider and coming back. */
export type Checks = { verifier: string; state: string; nonce: string };

/** Names the user as an API server with the same `--oidc-*` settings would. */
export function userOfClaims(claims: Record<string, unknown>, settings: OidcSettings): UserInfo {
  const { usernameClaim, usernamePrefix, groupsClaim, groupsPrefix } = settings;
  const name = claims[usernameClaim];
  if (typeof name !== "string" || !name)
    throw new HttpError(
      403,
      `The ID token has no "${usernameClaim}" claim. See --oidc-username-claim and --oidc-scopes.`,
    );
  if (usernameClaim === "email" && (claims.email_verified ?? true) !== true)
    throw new HttpError(403, "The provider has not verified your email address.");
  const username = usernamePrefix + name;
  if (isReserved(username)) throw new HttpError(403, "A user name cannot begin with system:.");
  const groups = [claims[groupsClaim]]
    .flat()
    .flatMap((group) => (typeof group === "string" ? groupsPrefix + group : []));
  return { username, groups: [...groups.filter((group) => !isReserved(group)), "system:authenticated"] };
}

const causeOf = (error: unknown) => {
  const { error: code, error_description: description, cause } = error as Record<string, unknown>;
  return String(description ?? code ?? messageOf(cause instanceof Error ? cause : error));
};

/** The code flow with PKCE. */
export async function openProvider(settings: OidcSettings, callback: URL) {
  const { issuer, clientId, clientSecret, scopes } = settings;
  const execute = issuer.protocol === "http:" ? [client.allowInsecureRequests] : [];
  const authentication = clientSecret ? client.ClientSecretBasic(clientSecret) : client.None();
  const config = await client
    .discovery(issuer, clientId, undefined, authentication, { execute, timeout: PATIENCE_SECONDS })
    .catch((error) => {
      throw new InputError(`--oidc-issuer: there is no OpenID provider at ${issuer}: ${causeOf(error)}`);
    });

  return {
    async begin() {
      const checks: Checks = {
        verifier: client.randomPKCECodeVerifier(),
        state: client.randomState(),
        nonce: client.randomNonce(),
      };
      const location = client.buildAuthorizationUrl(config, {
        redirect_uri: callback.href,
        scope: scopes,
        state: checks.state,
        nonce: checks.nonce,
        code_challenge: await client.calculatePKCECodeChallenge(checks.verifier),
        code_challenge_method: "S256",
      });
      return { checks, location: location.href };
    },

    async finish(search: URLSearchParams, { verifier, state, nonce }: Checks) {
      const expected = { pkceCodeVerifier: verifier, expectedState: state, expectedNonce: nonce };
      const tokens = await client
        .authorizationCodeGrant(config, new URL(`?${search}`, callback), expected)
        .catch((error) => {
          throw new HttpError(403, `The provider did not sign you in: ${causeOf(error)}`);
        });
      return userOfClaims(tokens.claims() ?? {}, settings);
    },
  };
}

export type Provider = Awaited<ReturnType<typeof openProvider>>;
