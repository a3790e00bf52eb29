import { createHash } from "node:crypto";
import { LRUCache } from "lru-cache";
import { RateLimiterMemory } from "rate-limiter-flexible";
import { messageOf } from "@/lib/base/errors";
import type { KubeClient } from "@/lib/kube/client";
import { type UserInfo, userOfToken } from "@/lib/kube/identity";
import { HttpError } from "../http-error";
import { REMEMBERED_MS } from "./permissions";

export const LONGEST_TOKEN = 6_000;
const WRONG_TOKENS_A_MINUTE = 60;
const RANCHER_PATIENCE_MS = 10_000;

/** Rancher's tokens are `NAME:SECRET`, and none of Kubernetes' has a colon. So neither side sees the other's. */
const isRanchers = (token: string) => token.includes(":");

/** Rancher forwards this as the token's user and groups, and the API server says who they are. */
async function userAtRancher(rancher: URL, token: string): Promise<UserInfo | undefined> {
  const apiVersion = "authentication.k8s.io/v1";
  const response = await fetch(new URL(`/k8s/clusters/local/apis/${apiVersion}/selfsubjectreviews`, rancher), {
    method: "POST",
    headers: { authorization: `Bearer ${token}`, "content-type": "application/json" },
    body: JSON.stringify({ apiVersion, kind: "SelfSubjectReview" }),
    redirect: "error",
    signal: AbortSignal.timeout(RANCHER_PATIENCE_MS),
  }).catch((error) => {
    throw new HttpError(502, `Rancher does not answer: ${messageOf(error.cause ?? error)}`);
  });
  if (response.status === 401) return undefined;
  if (!response.ok) throw new HttpError(502, `Rancher answered ${response.status} when asked whose token this is.`);
  return (await response.json()).status.userInfo;
}

/** Says whose a Kubernetes or Rancher token is. */
export class Tokens {
  private readonly known = new LRUCache<string, UserInfo>({ max: 1_000, ttl: REMEMBERED_MS });
  private readonly wrong = new RateLimiterMemory({ points: WRONG_TOKENS_A_MINUTE, duration: 60 });

  constructor(
    private readonly client: KubeClient,
    private readonly rancher?: URL,
  ) {}

  async userOf(token: string, { anew }: { anew: boolean }): Promise<UserInfo | undefined> {
    if (token.length > LONGEST_TOKEN || !/^[!-~]+$/.test(token)) return undefined;
    const key = createHash("sha256").update(token).digest("hex");
    const known = !anew && this.known.get(key);
    if (known) return known;
    const user = await (isRanchers(token)
      ? this.rancher && userAtRancher(this.rancher, token)
      : userOfToken(this.client, token));
    this.known.set(key, user);
    return user;
  }

  /** The same for a token that no session vouches for, so that guessing is slow. */
  async userOfOffered(token: string, address: string, options: { anew: boolean }) {
    if ((await this.wrong.get(address))?.remainingPoints === 0)
      throw new HttpError(429, `Over ${WRONG_TOKENS_A_MINUTE} wrong tokens came from this address. Wait a minute.`);
    const user = await this.userOf(token, options);
    if (!user) await this.wrong.penalty(address);
    return user;
  }
}
