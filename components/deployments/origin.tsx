import { CircleX } from "lucide-react";
import { Callout } from "@/components/ui/callout";
import { CommitLink } from "@/components/ui/commit-link";
import { present } from "@/lib/base/collections";
import type { Commit } from "@/lib/plan/types";
import type { Origin } from "@/lib/server/views/deployments";

export const CommitName = ({ commit }: { commit: Commit }) =>
  commit.url ? (
    <CommitLink commit={commit} />
  ) : (
    <code title={commit.id} className="font-mono text-xs">
      {commit.id.slice(0, 7)}
    </code>
  );

export const originFacts = ({ source, repo, ref, commit, wantedChart }: Origin) => ({
  Source: source ?? "No GitRepo or HelmOp",
  Repository: repo && present([repo, ref]).join(" at "),
  "Bundle made from": commit && <CommitName commit={commit} />,
  "Asks for": wantedChart,
});

export const OriginError = ({ error }: Origin) =>
  error && (
    <Callout tone="danger" icon={CircleX} title="Changes in git may not reach the clusters">
      <p>{error}</p>
    </Callout>
  );
