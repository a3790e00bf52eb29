import type { UserInfo } from "@/lib/kube/identity";
import { SealedCookie } from "./cookies";
import type { Checks } from "./oidc";
import type { SignInSettings } from "./settings";

const SESSION_SECONDS = 8 * 3600;
const FLOW_SECONDS = 15 * 60;

/** A token is kept, and not its user, so that revoking it ends the session. */
export type Session = { user: UserInfo; token?: undefined } | { token: string; user?: undefined };

export function cookiesOf({ publicUrl, sessionKey: secret }: SignInSettings) {
  const shared = { secret, isSecure: publicUrl.protocol === "https:" };
  return {
    session: new SealedCookie<Session>({ ...shared, name: "holdfast-session", seconds: SESSION_SECONDS }),
    flow: new SealedCookie<Checks & { next: string }>({ ...shared, name: "holdfast-flow", seconds: FLOW_SECONDS }),
    /** Why the last sign-in failed. In the URL, anyone could put words on our page. */
    failure: new SealedCookie<{ text: string }>({ ...shared, name: "holdfast-failure", seconds: 30 }),
  };
}

export type Cookies = ReturnType<typeof cookiesOf>;

/** Where to go after signing in, which is never another site. */
export function pageAfterSignIn(next: string | undefined, publicUrl: URL) {
  const url = URL.parse(next ?? "/", publicUrl);
  return (url?.origin === publicUrl.origin && url.href.startsWith(publicUrl.href) ? url : publicUrl).href;
}
