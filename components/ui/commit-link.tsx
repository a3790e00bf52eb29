import { GitCommitHorizontal } from "lucide-react";
import { httpsLink } from "@/lib/base/https-link";
import type { Commit } from "@/lib/plan/types";

/** Shows nothing for a commit with no page, since its cause names it already. */
export function CommitLink({ commit }: { commit: Commit | undefined }) {
  const href = httpsLink(commit?.url);
  if (!commit || !href) return null;
  return (
    <a className="link whitespace-nowrap" href={href} target="_blank" rel="noreferrer">
      <GitCommitHorizontal className="mr-1 inline size-4 align-text-bottom" />
      Commit {commit.id.slice(0, 7)} on {new URL(href).hostname}
    </a>
  );
}
