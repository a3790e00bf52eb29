import { urls } from "@/components/shell/navigation/urls";
import { Badge } from "@/components/ui/badge";
import { Link } from "@/components/ui/link";
import { Names } from "@/components/ui/names";
import { Panel } from "@/components/ui/panel";
import { DELETION_LOOKS } from "@/components/ui/status/looks";
import { sentence } from "@/components/ui/text/format";
import { Clock } from "@/components/ui/time";
import { TwoLines } from "@/components/ui/two-lines";
import type { PendingChange, Schedules, WaitView } from "@/lib/server/views/deployments";

interface Props {
  waits: WaitView[];
  pending: PendingChange[];
  schedules?: Schedules;
  /** Where the bundles that a wait names are deployed. */
  cluster?: string;
}

export function WaitsPanel({ waits, pending, schedules, cluster = "" }: Props) {
  if (!waits.length && !pending.length && !schedules) return null;
  const dependency = (bundle: string) => (
    <Link className="link" href={urls.deployment(bundle, cluster)}>
      {bundle.split("/").at(-1)}
    </Link>
  );
  return (
    <Panel title={waits.length > 0 || schedules ? "What it waits for" : "Pending changes"}>
      <ul className="divide-y wrap-anywhere *:px-4 *:py-2">
        {waits.map(({ text, bundles = [] }) => (
          <li key={text}>
            {text}{" "}
            {bundles.length > 0 && (
              <>
                See <Names names={bundles} show={dependency} />.
              </>
            )}
          </li>
        ))}
        {schedules?.rows.map(({ name, cron, duration, nextStart }) => (
          <li key={name}>
            The Schedule {name} opens at <code className="font-mono text-xs">{cron}</code> for {duration}.{" "}
            {nextStart && (
              <>
                Its next start is at <Clock at={nextStart} />.
              </>
            )}
          </li>
        ))}
        {schedules?.unknown && <li>The hours of its Schedule are unknown. {sentence(schedules.unknown)}</li>}
        {pending.map(({ about, id, headline, state, note }) => (
          <li key={about + id}>
            <TwoLines below={note}>
              <Badge {...DELETION_LOOKS[state]} />{" "}
              <Link className="link" href={urls[about](id)}>
                {headline}
              </Link>
            </TwoLines>
          </li>
        ))}
      </ul>
    </Panel>
  );
}
