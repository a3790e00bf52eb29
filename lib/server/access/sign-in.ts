import { z } from "zod";
import { messageOf } from "@/lib/base/errors";
import { openRoute } from "../api/route";
import { HttpError } from "../http-error";
import { type SignInWays, signedInSchema, signInWaysSchema } from "../views/access";
import { SIGN_IN_PAGE } from "../views/constants";
import { ADDRESS_HEADER } from "./authenticator";
import type { Provider } from "./oidc";
import { type Cookies, pageAfterSignIn } from "./sessions";
import type { SignInSettings } from "./settings";
import { LONGEST_TOKEN, type Tokens } from "./tokens";

export const CALLBACK_PATH = "/sign-in/callback";

export interface SignIn {
  settings: SignInSettings;
  cookies: Cookies;
  provider?: Provider;
  tokens?: Tokens;
  log(line: string, fields?: object): void;
}

const next = z.string().max(2_000).optional().describe("The path of the page to open afterwards");

const setting = (cookies: string[]) =>
  new Headers([["cache-control", "no-store"], ...cookies.map((cookie): [string, string] => ["set-cookie", cookie])]);

function redirect(location: string, cookies: string[]) {
  const headers = setting(cookies);
  headers.set("location", location);
  return new Response(null, { status: 303, headers });
}

function offered<Way>(way: Way | undefined): Way {
  if (!way) throw new HttpError(404, "This way to sign in is not set up.");
  return way;
}

export const signInRoutes = ({ settings, cookies, provider, tokens, log }: SignIn) => [
  openRoute({
    method: "GET",
    path: "/sign-in",
    summary: "The ways to sign in",
    answers: signInWaysSchema,
    async answer({ request }) {
      const kinds: SignInWays["tokens"] = settings.tokens?.rancher ? ["Kubernetes", "Rancher"] : ["Kubernetes"];
      const failure = await cookies.failure.open(request.headers.get("cookie"));
      return { oidc: settings.oidc?.issuer.host, tokens: tokens ? kinds : [], failure: failure?.text };
    },
  }),
  openRoute({
    method: "POST",
    path: "/sign-in",
    summary: "Trades a Kubernetes or Rancher token for a cookie",
    body: z.object({ token: z.string().trim().min(1).max(LONGEST_TOKEN), next }),
    answers: signedInSchema,
    async answer({ request, body }) {
      const token = body.token.replace(/^Bearer\s+/i, "");
      const user = await offered(tokens).userOfOffered(token, request.headers.get(ADDRESS_HEADER) ?? "", {
        anew: true,
      });
      if (!user)
        throw new HttpError(401, "That token is not accepted. It may have expired, or be for another cluster.");
      log(`${user.username} signed in with a token`, { user: user.username });
      const headers = setting(await cookies.session.holding({ token }));
      return Response.json({ location: pageAfterSignIn(body.next, settings.publicUrl) }, { headers });
    },
  }),
  openRoute({
    method: "GET",
    path: "/sign-in/oidc",
    summary: "Sends the browser to the OpenID provider",
    query: z.object({ next }),
    status: 303,
    async answer({ query }) {
      const { checks, location } = await offered(provider).begin();
      return redirect(location, await cookies.flow.holding({ ...checks, next: query.next ?? "/" }));
    },
  }),
  openRoute({
    method: "GET",
    path: CALLBACK_PATH,
    summary: "Where the OpenID provider sends the browser back",
    status: 303,
    async answer({ request, search }) {
      const flow = await cookies.flow.open(request.headers.get("cookie"));
      try {
        if (!flow) throw new Error("This sign-in took too long, or began in another browser. Try again.");
        const user = await offered(provider).finish(search, flow);
        const session = await cookies.session.holding({ user });
        log(`${user.username} signed in with the provider`, { user: user.username });
        return redirect(pageAfterSignIn(flow.next, settings.publicUrl), [...session, ...cookies.flow.cleared()]);
      } catch (error) {
        const text = messageOf(error).slice(0, 500);
        if (flow) log(`A sign-in failed. ${text}`);
        const page = new URL(`${SIGN_IN_PAGE}?${new URLSearchParams({ next: flow?.next ?? "/" })}`, settings.publicUrl);
        return redirect(page.href, await cookies.failure.holding({ text }));
      }
    },
  }),
  openRoute({
    method: "POST",
    path: "/sign-out",
    summary: "Clears the cookie",
    answers: z.strictObject({}),
    answer: () => Response.json({}, { headers: setting(cookies.session.cleared()) }),
  }),
];
