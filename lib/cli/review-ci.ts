import { readFileSync } from "node:fs";

/** What GitHub Actions and GitLab CI tell a job about its pull request. */

export interface PullRequest {
  title?: string;
  url?: string;
  /** The branch that it is merged into. */
  base?: string;
  /** Set on GitHub, where the job runs again when the pull request gets another base. GitLab starts no pipeline then. */
  rerunsOnNewBase?: boolean;
  /** Its newest commit. The checkout is often at a trial merge, which nobody can look up. */
  commit?: string;
}

type Variables = Record<string, string | undefined>;

function eventIn(file: string | undefined) {
  try {
    return JSON.parse(readFileSync(file ?? "", "utf8")).pull_request;
  } catch {
    return undefined;
  }
}

export function pullRequestIn(env: Variables): PullRequest {
  if (env.CI_MERGE_REQUEST_IID) {
    const project = env.CI_MERGE_REQUEST_PROJECT_URL;
    return {
      title: env.CI_MERGE_REQUEST_TITLE,
      url: project && `${project}/-/merge_requests/${env.CI_MERGE_REQUEST_IID}`,
      base: env.CI_MERGE_REQUEST_TARGET_BRANCH_NAME,
      commit: env.CI_MERGE_REQUEST_SOURCE_BRANCH_SHA || env.CI_COMMIT_SHA,
    };
  }
  const event = eventIn(env.GITHUB_EVENT_PATH);
  return {
    title: event?.title,
    url: event?.html_url,
    base: event?.base?.ref ?? (env.GITHUB_BASE_REF || undefined),
    rerunsOnNewBase: event?.base?.ref ? true : undefined,
    commit: event?.head?.sha,
  };
}
