import gitUrlParse from "git-url-parse";
import { present } from "@/lib/base/collections";
import { httpsLink } from "@/lib/base/https-link";
import { oncePer } from "@/lib/base/memo";
import type { GitRepo } from "@/lib/fleet/types";
import type { Commit } from "../types";

/** Where a git host shows a commit. A link is built from the remote's host and path alone, so it has no credential. */

const COMMIT_ID = /^[0-9a-f]{7,64}$/;
const PUBLIC_HOST = /^(?:ssh\.|altssh\.|www\.)?(github\.com|gitlab\.com|bitbucket\.org|codeberg\.org)$/;
const AZURE_SSH_HOSTS = ["ssh.dev.azure.com", "vs-ssh.visualstudio.com"];
const BITBUCKET_SSH_PORT = "7999";
/** A browser cannot reach the first two, and the others have no page at a commit's usual path. */
const WITHOUT_PAGES = /\.(svc|cluster\.local|amazonaws\.com|googlesource\.com|developers\.google\.com)$/;
/** A password with a slash in it would pass for the host and the path. */
const AT_IN_PATH = /^(?:[\w+]+:\/\/)?[^/]*[^/:]\/.*@/;

interface Remote {
  /** With the port, where a browser needs it. */
  site: string;
  path: string[];
  /** Empty for the default, and absent for a remote that is not reached by SSH. */
  sshPort?: string;
}

function parsed(remote: string) {
  try {
    return remote.includes(":") && !AT_IN_PATH.test(remote) ? gitUrlParse(remote) : undefined;
  } catch {
    return undefined;
  }
}

function remoteOf(text: string): Remote | undefined {
  const { resource = "", port, pathname = "", protocol = "" } = parsed(text.trim()) ?? {};
  const host = resource.toLowerCase();
  const path = present(pathname.replace(/\.git\/*$/, "").split("/"));
  if (path.length < 2 || !host.includes(".") || WITHOUT_PAGES.test(host)) return undefined;
  const known = host.match(PUBLIC_HOST)?.[1];
  if (protocol.includes("ssh")) return { site: known ?? host, path, sshPort: String(port ?? "") };
  if (known) return { site: known, path };
  // A host that is cloned over plain HTTP may serve nothing else.
  return protocol === "https" ? { site: port ? `${host}:${port}` : host, path } : undefined;
}

function onBitbucketServer(base: string[], [project = "", repo = ""]: string[]) {
  const owner = project.startsWith("~") ? ["users", project.slice(1)] : ["projects", project.toUpperCase()];
  return [...base, ...owner, "repos", repo, "commits"];
}

/** The host and the path of a commit's page, up to its id. */
function commitsAt({ site, path, sshPort }: Remote): string[] | undefined {
  if (AZURE_SSH_HOSTS.includes(site))
    return path.length === 4 ? ["dev.azure.com", ...path.slice(1).toSpliced(2, 0, "_git"), "commit"] : undefined;
  if (site === "bitbucket.org") return [site, ...path, "commits"];
  if (site.includes("gitlab")) return [site, ...path, "-", "commit"];
  const isSsh = sshPort !== undefined;
  if (!isSsh && path.at(-3) === "scm") return onBitbucketServer([site, ...path.slice(0, -3)], path.slice(-2));
  if (isSsh && path.length === 2 && (sshPort === BITBUCKET_SSH_PORT || site.includes("bitbucket")))
    return onBitbucketServer([site], path);
  return [site, ...path, "commit"];
}

const commitsOf = oncePer(({ spec }: GitRepo) => {
  const remote = remoteOf(spec?.repo ?? "");
  return (remote && commitsAt(remote)) ?? [];
});

/** With no link when the GitRepo is gone, or its host is not one that a browser can be sent to. */
export function commitIn(repo: GitRepo | undefined, id: string | undefined): Commit | undefined {
  if (!id || !COMMIT_ID.test(id)) return undefined;
  const commits = repo ? commitsOf(repo) : [];
  const url = commits.length > 0 && httpsLink(`https://${[...commits, id].join("/")}`);
  return url ? { id, url } : { id };
}
