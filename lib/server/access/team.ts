import { InputError, messageOf } from "@/lib/base/errors";
import type { LiveSource } from "@/lib/cluster/live-source";
import { workspacesIn } from "@/lib/fleet/workspaces";
import { userOfToken } from "@/lib/kube/identity";
import { HttpError } from "../http-error";
import { SIGN_IN_PAGE } from "../views/constants";
import { type Access, ADDRESS_HEADER, type Authenticator, isRead, refusalOfWrite, type Visit } from "./authenticator";
import { openProvider } from "./oidc";
import { Permissions } from "./permissions";
import { cookiesOf } from "./sessions";
import type { SignInSettings } from "./settings";
import { CALLBACK_PATH, type SignIn, signInRoutes } from "./sign-in";
import { Tokens } from "./tokens";

/** The API checks each caller itself, and no page or script holds any data. */
const OPEN_PATH = new RegExp(`^(/api/|/_next/static/|(/icon\\.svg|${SIGN_IN_PAGE})(\\?|$))`);

const bearerIn = (header: string | null | undefined) => header?.match(/^Bearer +(.+)$/i)?.[1];

async function admit({ settings, cookies }: SignIn, visit: Visit): Promise<Access> {
  const { url, headers } = visit;
  const refusal =
    !isRead(visit) && refusalOfWrite(visit, settings.publicUrl.origin, Boolean(bearerIn(headers.authorization)));
  if (refusal) return refusal;
  if (OPEN_PATH.test(url) || (await cookies.session.open(headers.cookie))) return { kind: "allowed" };
  const page = new URL(`${SIGN_IN_PAGE}?${new URLSearchParams({ next: url })}`, settings.publicUrl);
  return { kind: "redirected", location: page.href };
}

/** With a bearer, the cookie is not looked at, so a write that names no origin cannot ride on one. */
async function userOf({ cookies, tokens, provider }: SignIn, { headers }: Request, options: { anew: boolean }) {
  const bearer = bearerIn(headers.get("authorization"));
  if (bearer) return tokens?.userOfOffered(bearer, headers.get(ADDRESS_HEADER) ?? "", options);
  const session = await cookies.session.open(headers.get("cookie"));
  return session?.token ? tokens?.userOf(session.token, options) : provider && session?.user;
}

export async function teamAuthenticator(
  settings: SignInSettings,
  source: LiveSource,
  log: SignIn["log"],
): Promise<Authenticator> {
  const { client } = source;
  const { publicUrl, oidc, tokens } = settings;
  const permissions = new Permissions(client, () => workspacesIn(source.fleet()));
  await Promise.all([
    permissions.of({ username: "system:anonymous" }, { anew: true }),
    tokens && userOfToken(client, "probe"),
  ]).catch((error) => {
    throw new InputError(
      `To sign users in, Holdfast must be able to ask the API server about their tokens and permissions. ${messageOf(error)}`,
    );
  });
  const signIn: SignIn = {
    settings,
    log,
    cookies: cookiesOf(settings),
    provider: oidc && (await openProvider(oidc, new URL(`/api${CALLBACK_PATH}`, publicUrl))),
    tokens: tokens && new Tokens(client, tokens.rancher),
  };
  return {
    search: "",
    hasSignIn: true,
    routes: signInRoutes(signIn),
    admit: (visit) => admit(signIn, visit),
    async visitorOf(request) {
      const options = { anew: !isRead(request) };
      const user = await userOf(signIn, request, options);
      if (!user) throw new HttpError(401, "Sign in first.");
      return permissions.of(user, options);
    },
  };
}
