import { useStatus } from "@/components/shell/api/queries";
import { urls } from "@/components/shell/navigation/urls";
import { Command } from "@/components/ui/command";
import { Link } from "@/components/ui/link";
import { Panel } from "@/components/ui/panel";
import { listSome } from "@/components/ui/text/format";
import type { TrialSummary } from "@/lib/server/views/trial";
import { utcTime } from "../audit/looks";

const At = ({ time = "" }: { time: string | undefined }) => (
  <time dateTime={time} className="font-medium">
    {utcTime(time)}
  </time>
);

export function TrialState({ state, since, ended, isRegistered, observing, wouldHold }: TrialSummary) {
  if (state === "running")
    return (
      <p>
        The trial has been running since <At time={since} />. The gate lets every new change through.
      </p>
    );
  if (state === "ended")
    return (
      <p>
        The trial ran from <At time={since} /> to <At time={ended} />.
      </p>
    );
  return (
    <p>
      {isRegistered ? "The gate has had no trial." : "No gate is registered, so no trial is running."}{" "}
      {since && (wouldHold > 0 || observing.length > 0) && (
        <>
          The figures are for all that the audit log has, since <At time={since} />.
        </>
      )}
    </p>
  );
}

function Observing({ observing }: Pick<TrialSummary, "observing">) {
  return (
    <p>
      The policy of {listSome(observing, 5)} only observes, with or without a trial. To enforce there, set{" "}
      <code>observeOnly</code> to <code>false</code> in{" "}
      <Link className="link" href={urls.policy({ workspace: observing[0] })}>
        the policy
      </Link>
      .
    </p>
  );
}

function EnforceCommand() {
  const flags = useStatus().data?.contextFlags;
  return flags && <Command label="The command that ends the trial" text={`holdfast gate enforce ${flags}`} />;
}

export function NextStep({ state, observing }: TrialSummary) {
  if (state !== "running" && observing.length === 0)
    return (
      state === "none" && (
        <p className="text-muted">
          To see what the gate would hold before it holds anything, install it with <code>--observe</code>, or with the
          chart's value <code>gate.observe</code>.
        </p>
      )
    );
  return (
    <Panel title="Start enforcing">
      <div className="space-y-2 px-4 py-3">
        {state === "running" && (
          <>
            <p>
              If a change above should not wait, first add a rule for it to{" "}
              <Link className="link" href={urls.policy()}>
                the policy
              </Link>
              . Then end the trial, as an admin of the management cluster:
            </p>
            <EnforceCommand />
            <p className="text-muted">
              With the Helm chart, you can instead upgrade with <code>gate.observe=false</code>.
            </p>
          </>
        )}
        {observing.length > 0 && <Observing observing={observing} />}
      </div>
    </Panel>
  );
}
