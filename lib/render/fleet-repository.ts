import gitUrlParse from "git-url-parse";

/** Up to the last `@`, since people leave one unescaped in a password. */
const CREDENTIALS = /^([a-z+]+:\/\/).*@/i;
/** Git takes `host:path`, with or without a user, for SSH. */
const SCP_STYLE = /^(?:[^/]*@)?([^/:]+):(?!\/\/)\/?/;
/** GitHub, GitLab and Azure DevOps serve the same repositories under these names. */
const OTHER_HOST_NAME = /^(www|ssh|altssh)\.(?=.+\..+)/;
/** Azure DevOps and Bitbucket Server have these in the path for one protocol, and not for the other. */
const FOR_ONE_PROTOCOL = /^\/(v3|scm)(?=\/.+\/.)|\/_git(?=\/)/g;

/**
 * The same text for each spelling of a repository's address, such as `github.com/acme/infra`. It has no credentials, and is
 * empty for what is no address.
 */
export function repositoryOf(url: string): string {
  const bare = url.trim().replace(CREDENTIALS, "$1").replace(SCP_STYLE, "ssh://$1/");
  try {
    const { resource, pathname } = gitUrlParse(bare.replace(/[?#].*/s, "").toLowerCase());
    const path = pathname.replace(FOR_ONE_PROTOCOL, "").replace(/\/*(\.git)?\/*$/, "");
    return resource.replace(OTHER_HOST_NAME, "") + path;
  } catch {
    return "";
  }
}
