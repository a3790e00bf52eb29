import { once } from "node:events";
import { Agent, createServer, request } from "node:https";
import { Transform } from "node:stream";
import { buffer } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { listen } from "@/lib/base/listen";
import { signal } from "./stall";

/**
 * The network between Holdfast and one API server. It can delay and lose what passes, and never makes up an answer.
 * `onRequest` gets each but a watch twice, `before` the server has it and `after`, and the request waits for it.
 */
export async function startRelay(server, tls, onRequest) {
  const agent = new Agent({ keepAlive: true, ca: tls.cert });
  const watches = new Set();
  const expired = new Set();
  const counts = { gone: 0, hanging: 0, abandoned: 0 };
  let outage = {};

  async function passage() {
    if (outage.delayMs) await sleep(outage.delayMs);
    if (outage.hangs) await outage.over;
  }

  const watchEvents = () =>
    new Transform({
      async transform(chunk, _, done) {
        if (chunk.includes('"code":410')) counts.gone++;
        await (outage.stallsWatches ? outage.over : passage());
        done(null, chunk);
      },
    });

  async function arrival(response) {
    if (!outage.hangs) return passage();
    counts.hanging++;
    const gaveUp = await Promise.race([outage.over.then(() => false), once(response, "close").then(() => true)]);
    counts.hanging--;
    if (gaveUp) counts.abandoned++;
  }

  async function forward(incoming, response) {
    const url = new URL(incoming.url, server);
    const { method, headers } = incoming;
    const body = await buffer(incoming);
    // What its sender has given up on is still delivered, as a packet that was long on its way would be.
    await arrival(response);
    if (outage.refuses?.(url)) return response.destroy();
    const isWatch = url.searchParams.has("watch");
    const key = [url.pathname, url.searchParams.get("labelSelector"), url.searchParams.get("fieldSelector")].join();
    if (isWatch && expired.delete(key)) url.searchParams.set("resourceVersion", "1");

    const seen = { method, path: url.pathname, body: body.toString() };
    const isLost = async (moment) => !isWatch && (await onRequest({ ...seen, moment })) === "lost";
    if (await isLost("before")) return response.destroy();
    const sent = request(url, { method, headers, agent }).on("error", () => response.destroy());
    const [answer] = await once(sent.end(body), "response");
    if (await isLost("after")) response.destroy();

    response.writeHead(answer.statusCode, answer.headers);
    // `pipeline` costs several times as much, and a reading of one cluster is eighty requests.
    if (!isWatch) return answer.on("error", () => response.destroy()).pipe(response);
    const watch = { key, response };
    watches.add(watch);
    response.flushHeaders();
    await pipeline(answer, watchEvents(), response).finally(() => watches.delete(watch));
  }

  const relay = createServer(tls, (incoming, response) => forward(incoming, response).catch(() => response.destroy()));
  relay.keepAliveTimeout = 0;

  /** Lasts until the function that it returns is called. */
  function begin(kind) {
    const { given: over, give: end } = signal();
    const own = { ...kind, over };
    outage = own;
    return () => {
      if (outage === own) outage = {};
      end();
    };
  }

  return {
    url: `https://127.0.0.1:${await listen(relay, "127.0.0.1", 0)}`,
    counts,
    slow: (delayMs) => begin({ delayMs }),
    hang: () => begin({ hangs: true }),
    refuse() {
      relay.closeAllConnections();
      return begin({ refuses: () => true });
    },
    refuseOnly: (matches) => begin({ refuses: matches }),
    /** Keeps events back, and in the end loses them. Each watch resumes from a version that the server has forgotten. */
    expireWatches() {
      const end = begin({ stallsWatches: true });
      return () => {
        for (const { key, response } of watches) {
          expired.add(key);
          response.destroy();
        }
        end();
      };
    },
    stop() {
      relay.close().closeAllConnections();
      agent.destroy();
    },
  };
}
