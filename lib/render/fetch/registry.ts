import { z } from "zod";
import { downloadOnce, verified } from "./digest";
import { basicAuthHeader, bodyOf, type DownloadSession, type HttpRequest, type HttpResponse, httpUrl } from "./http";
import { FetchError, LIMITS } from "./limits";

const LISTS_MIB = 4;
const MOST_PAGES = 100;
const REFERENCE = /^([\w.:[\]-]+)\/([a-z\d][a-z\d._/-]*)(?::([\w.+-]+))?(?:@(\w+:[\da-f]+))?$/;

const TOKEN = z.object({ token: z.string().optional(), access_token: z.string().optional() });
const TAGS = z.object({ tags: z.array(z.string()).nullish() });
const LAYER = z.object({ mediaType: z.string(), digest: z.string().regex(/^\w+:[\da-f]+$/) });
const MANIFEST = z.object({ layers: z.array(LAYER) });

export function parsed<T>(shape: z.ZodType<T>, body: Buffer, what: string): T {
  try {
    return shape.parse(JSON.parse(body.toString()));
  } catch {
    throw new FetchError(`${what} cannot be read`);
  }
}

/** One repository of an OCI registry, to pull from. */
export class Repository {
  readonly host: string;
  readonly tag?: string;
  readonly digest?: string;
  private readonly name: string;
  private readonly root: URL;
  private authorization?: string;

  /** `reference` is `HOST/NAME`, and may end in `:TAG` and `@DIGEST`. */
  constructor(
    private readonly session: DownloadSession,
    reference: string,
  ) {
    const [, host, name, tag, digest] = reference.match(REFERENCE) ?? [];
    if (!host || !name) throw new FetchError("its OCI reference is not of the form HOST/NAME");
    const server = host === "docker.io" ? "registry-1.docker.io" : host;
    this.root = httpUrl(`${session.access.plainHttp ? "http" : "https"}://${server}/v2/${name}/`, "its registry");
    [this.host, this.name, this.tag, this.digest] = [host, name, tag, digest];
  }

  async tags() {
    const tags: string[][] = [];
    let next: string | undefined = "tags/list";
    while (next) {
      if (tags.length === MOST_PAGES) throw new FetchError(`${this.host} lists more than ${MOST_PAGES} pages of tags`);
      const { body, headers } = await this.get(next, { what: "the repository", limitMiB: LISTS_MIB });
      tags.push(parsed(TAGS, body, `the list of tags at ${this.host}`).tags ?? []);
      next = String(headers.link).match(/^<(.+?)>/)?.[1];
    }
    return tags.flat();
  }

  /** The layer of one of these media types, in the artifact with that tag or digest. */
  async pull(reference: string, mediaTypes: string[], what: string) {
    const accept = "application/vnd.oci.image.manifest.v1+json";
    const { body } = await this.get(`manifests/${reference}`, { what, limitMiB: LISTS_MIB, accept });
    const manifest = `the manifest at ${this.host}`;
    if (reference.includes(":")) verified(body, reference, manifest);
    const layer = parsed(MANIFEST, body, manifest).layers.findLast(({ mediaType }) => mediaTypes.includes(mediaType));
    if (!layer) throw new FetchError(`what ${this.host} has as ${what} is another kind of artifact`);
    const call = { what: "the layer", limitMiB: LIMITS.downloadMiB };
    return downloadOnce(
      [this.root, this.session.access],
      layer.digest,
      `the layer at ${this.host}`,
      async () => (await this.get(`blobs/${layer.digest}`, call)).body,
    );
  }

  private async get(path: string, rest: Omit<HttpRequest, "url">) {
    const url = httpUrl(path, `a link by ${this.host}`, this.root);
    if (url.origin !== this.root.origin) throw new FetchError(`${this.host} links to another host`);
    const send = () => this.session.get({ ...rest, url, authorization: this.authorization });
    let answer = await send();
    // A host that the registry redirects to is not told the credentials for the asking.
    if (answer.status === 401 && answer.url.origin === url.origin) {
      this.authorization = await this.logIn(answer, rest.what);
      answer = await send();
    }
    return { ...answer, body: bodyOf(answer, { ...rest, url, authorization: basicAuthHeader(this.session.access) }) };
  }

  private async logIn({ headers }: HttpResponse, what: string) {
    const authorization = basicAuthHeader(this.session.access);
    const challenge = String(headers["www-authenticate"]);
    if (!/^bearer /i.test(challenge)) return authorization;
    const parameter = (name: string) => challenge.match(new RegExp(`\\b${name}="([^"]*)"`, "i"))?.[1] ?? "";
    const url = httpUrl(parameter("realm"), `the token service of ${this.host}`);
    if (url.protocol === "http:" && !this.session.access.plainHttp)
      throw new FetchError(`the token service of ${this.host} does not use HTTPS`);
    url.searchParams.set("service", parameter("service"));
    url.searchParams.set("scope", parameter("scope") || `repository:${this.name}:pull`);
    const body = await this.session.download({ url, what, limitMiB: LISTS_MIB, authorization });
    const { token, access_token } = parsed(TOKEN, body, `the token from ${url.host}`);
    return `Bearer ${access_token || token}`;
  }
}
