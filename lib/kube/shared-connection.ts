import { once } from "node:events";
import { type ClientHttp2Session, connect, type OutgoingHttpHeaders } from "node:http2";
import type { RequestOptions } from "node:https";
import { isIP } from "node:net";
import { PassThrough, pipeline, type Readable } from "node:stream";
import { connect as connectTls } from "node:tls";

const CONNECT_LIMIT_MS = 30_000;
const PING_MS = 10_000;
/** HTTP/2 starts with 64 kB, at which a long list from a distant cluster would crawl. */
const WINDOW_BYTES = 2 ** 20;

export type Answer = Readable & { statusCode?: number };

interface Link {
  session: ClientHttp2Session;
  streams: number;
}

/** One HTTP/2 connection for many watches of one server. A quiet watch sends nothing, so pings tell whether it lives. */
export class SharedConnection {
  private link?: Promise<Link | undefined>;
  private readonly sockets = new Set<{ destroy(): void }>();

  constructor(private readonly pingMs = PING_MS) {}

  /** For a request with no body. Gives nothing when the server does not speak HTTP/2, or takes no more streams. */
  async send(url: URL, options: RequestOptions): Promise<Answer | undefined> {
    const link = await this.current(url, options);
    if (!link || link.streams >= (link.session.remoteSettings.maxConcurrentStreams ?? Infinity)) return undefined;
    const { session } = link;
    const { method, headers, auth, signal, timeout = 0 } = options;
    const stream = session.request(
      {
        ...(headers as OutgoingHttpHeaders),
        ...(auth && { authorization: `Basic ${Buffer.from(auth).toString("base64")}` }),
        ":method": method,
        ":path": url.pathname + url.search,
      },
      { endStream: true, signal },
    );
    if (++link.streams === 1) session.ref();
    stream.once("close", () => --link.streams || session.unref());
    stream.setTimeout(timeout, () => stream.destroy(new Error("timed out")));
    // A stream that is reset can close with neither an end nor an error. `pipeline` makes an error of that.
    const answer: PassThrough & Answer = new PassThrough();
    await new Promise<void>((resolve, reject) => {
      stream.once("response", (head) => {
        answer.statusCode = head[":status"];
        resolve();
      });
      pipeline(stream, answer, (error) => reject(error ?? new Error("the connection was closed")));
    });
    // The certificate that this connection began with may have expired.
    if (answer.statusCode === 401) session.close();
    return answer;
  }

  close() {
    for (const socket of this.sockets) socket.destroy();
  }

  private async current(url: URL, options: RequestOptions): Promise<Link | undefined> {
    this.link ??= this.open(url, options);
    const opening = this.link;
    const forget = () => {
      if (this.link === opening) this.link = undefined;
    };
    const link = await opening.catch((error) => {
      forget();
      throw error;
    });
    if (!link?.session.closed && !link?.session.destroyed) return link;
    forget();
    return this.current(url, options);
  }

  private async open(url: URL, { ca, cert, key, rejectUnauthorized, servername }: RequestOptions) {
    const host = url.hostname.replace(/^\[|\]$/g, "");
    const socket = connectTls({
      ca,
      cert,
      key,
      ...(rejectUnauthorized === false && { rejectUnauthorized }),
      host,
      port: Number(url.port || 443),
      servername: servername ?? (isIP(host) ? undefined : host),
      ALPNProtocols: ["h2", "http/1.1"],
    });
    this.sockets.add(socket);
    const deadline = setTimeout(() => socket.destroy(new Error("timed out")), CONNECT_LIMIT_MS);
    const closed = new Promise<never>((_, reject) => {
      socket.on("error", reject).once("close", () => {
        this.sockets.delete(socket);
        reject(new Error("the connection was closed"));
      });
    });
    try {
      await Promise.race([once(socket, "secureConnect"), closed]);
      if (socket.alpnProtocol !== "h2") return void socket.destroy();
      const settings = { enablePush: false, initialWindowSize: WINDOW_BYTES };
      // Each stream gets the session's error too.
      const session = connect(url.origin, { createConnection: () => socket, settings }).on("error", () => {});
      await Promise.race([once(session, "remoteSettings"), closed]);
      if (session.closed || session.destroyed) throw new Error("the connection was closed");
      session.setLocalWindowSize(WINDOW_BYTES);
      session.unref();
      this.sockets.delete(socket);
      this.sockets.add(session);
      session.once("close", () => this.sockets.delete(session));
      return this.keptAlive({ session, streams: 0 });
    } finally {
      clearTimeout(deadline);
    }
  }

  private keptAlive(link: Link) {
    const { session } = link;
    let isAnswered = true;
    const timer = setInterval(() => {
      if (!isAnswered) return session.destroy(new Error("the server stopped answering"));
      if (!link.streams || session.destroyed) return session.destroy();
      // A session that is closing sends no ping, and its streams have their own limit.
      if (session.closed) return;
      isAnswered = false;
      session.ping(() => {
        isAnswered = true;
      });
    }, this.pingMs).unref();
    session.once("close", () => clearInterval(timer));
    return link;
  }
}
