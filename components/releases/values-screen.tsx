"use client";

import { GitCompareArrows, Hourglass } from "lucide-react";
import { parseAsString, parseAsStringLiteral, useQueryStates } from "nuqs";
import { useValues } from "@/components/shell/api/drift-queries";
import { hasStatus } from "@/components/shell/api/request";
import { Callout } from "@/components/ui/callout";
import { ComparisonView } from "@/components/ui/diff/comparison-view";
import { useNoise } from "@/components/ui/diff/use-diff-params";
import { Failed } from "@/components/ui/list/failed";
import { Loading } from "@/components/ui/list/loading";
import { Placeholder } from "@/components/ui/placeholder";
import { SearchSelect } from "@/components/ui/search-select";
import { Segments } from "@/components/ui/segments";
import type { ReleaseDetail } from "@/lib/server/views/releases";
import { PasteForm } from "./paste-form";
import { ReleaseFrame } from "./release-frame";
import { RevisionSelect, useRevisions } from "./revisions";
import { usePasted } from "./use-pasted";
import { AGAINST, peerName, sideOf } from "./values-sides";
import { ValuesVerdict } from "./values-verdict";

const WHAT = "the values";
const PARAMS = { against: parseAsStringLiteral(AGAINST.map(({ value }) => value)), peer: parseAsString };

export const ValuesScreen = () => <ReleaseFrame>{(release) => <Values release={release} />}</ReleaseFrame>;

function Values({ release }: { release: ReleaseDetail }) {
  const { shown, other } = useRevisions(release);
  const [asked, ask] = useQueryStates(PARAMS);
  const [noise, setNoise] = useNoise();
  const [pasted, setPasted] = usePasted(release.id);
  const against = asked.against ?? (other.value ? "revision" : "defaults");
  const peer = asked.peer ?? release.peers[0]?.id;
  const side = sideOf(against, release, { revision: shown.value, from: other.value, peer, text: pasted.compared });
  const { data, error, refetch, isPlaceholderData } = useValues(side.request && { ...side.request, noise });
  const refusal = against === "file" && (hasStatus(error, 400) || hasStatus(error, 413)) ? error?.message : undefined;

  const result = () => {
    if (!side.request) return side.lack && <Placeholder icon={GitCompareArrows} title={side.lack} />;
    if (error) return !refusal && <Failed what={WHAT} message={error.message} onRetry={refetch} />;
    if (!data) return <Loading what={WHAT} />;
    return (
      <>
        {isPlaceholderData ? (
          <Callout role="status" tone="neutral" icon={Hourglass} title="Comparing…">
            <p>What is below is the last comparison.</p>
          </Callout>
        ) : (
          <ValuesVerdict comparison={data} />
        )}
        <ComparisonView
          comparison={data}
          outdated={isPlaceholderData}
          noise={{ shown: noise, show: setNoise }}
          sides={side.names}
        />
      </>
    );
  };

  return (
    <>
      <div className="flex flex-wrap items-end gap-3">
        <RevisionSelect {...shown} />
        <div className="space-y-1 max-sm:w-full">
          <p className="caption">Compare with</p>
          <Segments
            label="Compare with"
            options={AGAINST}
            value={against}
            onChange={(chosen) => ask({ against: chosen })}
          />
        </div>
        {against === "revision" && <RevisionSelect {...other} />}
        {against === "cluster" && peer && (
          <SearchSelect
            label="Other cluster"
            values={release.peers.map(({ id }) => id)}
            value={peer}
            nameOf={(id) => peerName(release, id)}
            onChange={(chosen) => ask({ peer: chosen })}
          />
        )}
      </div>
      {against === "file" && <PasteForm {...pasted} refusal={refusal} onChange={setPasted} />}
      {result()}
    </>
  );
}
