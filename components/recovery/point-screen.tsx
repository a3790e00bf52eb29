"use client";

import { CircleHelp, GitCommitVertical, TriangleAlert } from "lucide-react";
import { get, useSteadyQuery } from "@/components/shell/api/queries";
import { urls } from "@/components/shell/navigation/urls";
import { Badge } from "@/components/ui/badge";
import { Callout } from "@/components/ui/callout";
import { Facts } from "@/components/ui/facts";
import { Link } from "@/components/ui/link";
import { Failed } from "@/components/ui/list/failed";
import { Loading } from "@/components/ui/list/loading";
import { ClusterLink } from "@/components/ui/name-links";
import { Panel } from "@/components/ui/panel";
import { sentence, userName } from "@/components/ui/text/format";
import { Time, TimeLeft } from "@/components/ui/time";
import type { PointDetail } from "@/lib/server/views/recovery";
import { isKept, objectsText, PHASE_LOOKS, POINT_EVENT_LOOKS, volumesText } from "./looks";
import { PointActions } from "./point-actions";
import { RestoreSteps } from "./restore-steps";

const WHAT = "this recovery point";
/** No event tells of the objects that it would restore. */
const POLL_MS = 5_000;

function Remarks({ point: { phase, events, problem, afterwards } }: { point: PointDetail }) {
  const last = events.at(-1);
  return (
    <>
      {problem && (
        <Callout tone="unknown" icon={CircleHelp} title="Holdfast cannot plan its restore">
          <p>{sentence(problem)}</p>
        </Callout>
      )}
      {last?.kind === "restore-stopped" && (
        <Callout role="alert" tone="warning" icon={TriangleAlert} title="The last restore did not finish">
          <p>{sentence(last.text)}</p>
        </Callout>
      )}
      {phase === "Restored" && (
        <Callout
          role="status"
          tone="success"
          icon={GitCommitVertical}
          title="It is restored. If git still deletes it, change that now"
        >
          <p>{afterwards}</p>
        </Callout>
      )}
      {(phase === "Ready" || phase === "Restoring") && (
        <Callout tone="info" icon={GitCommitVertical} title="Restore first, and change git afterwards">
          <p>{afterwards}</p>
        </Callout>
      )}
    </>
  );
}

function Kept({ point: { volumes, backups } }: { point: PointDetail }) {
  const lines = [...volumes.map(({ claim, name }) => `The volume ${name}, of the claim ${claim}`), ...backups];
  if (lines.length === 0) return null;
  return (
    <Panel title="Volumes and copies" aside={backups.length > 0 && "Restore a snapshot or a backup with its own tool"}>
      <ul className="space-y-1 px-4 py-3 wrap-anywhere">
        {lines.map((line) => (
          <li key={line}>{line}</li>
        ))}
      </ul>
    </Panel>
  );
}

function Events({ point: { events } }: { point: PointDetail }) {
  if (events.length === 0) return null;
  return (
    <Panel title="History">
      <ol className="space-y-1 px-4 py-3 wrap-anywhere">
        {events.map(({ at, kind, by, text }) => (
          <li key={`${at} ${kind}`}>
            <span className="font-medium">{POINT_EVENT_LOOKS[kind]?.label ?? kind}</span>
            <span className="text-muted">
              {by && ` by ${userName(by)}`} <Time at={at} />:
            </span>{" "}
            {sentence(text)}
          </li>
        ))}
      </ol>
    </Panel>
  );
}

export function PointScreen({ id }: { id: string }) {
  const {
    data: point,
    error,
    refetch,
  } = useSteadyQuery({ ...get<PointDetail>(urls.recoveryPoint(id)), refetchInterval: POLL_MS });
  if (!point)
    return error ? <Failed as="h1" what={WHAT} message={error.message} onRetry={refetch} /> : <Loading what={WHAT} />;
  return (
    <div className="space-y-4">
      <Link className="link" href={urls.recovery()}>
        Recovery
      </Link>
      <div className="mt-2 grid grid-cols-1 items-start gap-x-5 gap-y-4 lg:grid-cols-[minmax(0,1fr)_19rem] lg:grid-rows-[auto_1fr]">
        <div className="space-y-1.5 wrap-anywhere">
          <div role="status" aria-label="State">
            <Badge {...PHASE_LOOKS[point.phase]} />
          </div>
          <h1 className="text-2xl font-semibold tracking-tight">
            Recovery point of {point.title} on <ClusterLink id={point.cluster} />
          </h1>
          <p className="max-w-3xl text-muted">{sentence(point.cause)}</p>
          <Facts
            facts={{
              Volumes: volumesText(point),
              Saved: objectsText(point),
              "Time left": isKept(point) && <TimeLeft until={point.expires} />,
              ID: point.id,
            }}
          />
        </div>
        <div className="lg:row-span-2">{isKept(point) && <PointActions point={point} />}</div>
        <div className="space-y-4">
          {error && (
            <Callout role="alert" tone="warning" icon={TriangleAlert} title="This may be out of date">
              <p>{error.message}</p>
            </Callout>
          )}
          <Remarks point={point} />
          {point.plan && (
            <Panel title="What a restore does">
              <RestoreSteps plan={point.plan} />
            </Panel>
          )}
          <Kept point={point} />
          <Events point={point} />
        </div>
      </div>
    </div>
  );
}
