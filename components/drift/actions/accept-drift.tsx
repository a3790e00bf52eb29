import { CalendarCheck, TriangleAlert } from "lucide-react";
import { useState } from "react";
import { qualifiedName } from "@/components/deletions/plan/effects";
import { urls } from "@/components/shell/navigation/urls";
import { Callout } from "@/components/ui/callout";
import { Segments } from "@/components/ui/segments";
import { formatMinutes } from "@/components/ui/text/format";
import { LONGEST_ACCEPTANCE_DAYS } from "@/lib/server/views/constants";
import type { DriftDetail } from "@/lib/server/views/drift";
import { AcceptanceForm } from "./acceptance-form";
import { ActionButton } from "./action-button";

const DAY = 24 * 60;
const TERMS = [60, 8 * 60, DAY, 7 * DAY, LONGEST_ACCEPTANCE_DAYS * DAY].map((minutes) => ({
  value: String(minutes),
  label: formatMinutes(minutes),
}));

function Consequences({ drift: { fleetReports, liveKnown, toAccept } }: { drift: DriftDetail }) {
  return (
    <>
      <ul className="list-disc space-y-0.5 pl-5 text-muted">
        <li>
          Nothing changes on the cluster or in git{fleetReports && ", and Fleet still reports this drift"}. The next
          deploy of the bundle may undo the change.
        </li>
        <li>
          {liveKnown
            ? "It returns when the time is up, or when it changes again."
            : "It returns when the time is up, or when Fleet reports something else. Live values are unknown here, so another value in the same field goes unnoticed."}{" "}
          Drift on any further cluster is not accepted.
        </li>
        {toAccept.hasSecret && (
          <li>
            Holdfast stores nothing of a secret value. So it also returns when the program that wrote that value writes
            to the object again.
          </li>
        )}
      </ul>
      {toAccept.correctsDrift && (
        <Callout tone="warning" icon={TriangleAlert}>
          <p>correctDrift is on, so Fleet may undo this at any time. Accepting it does not stop that.</p>
        </Callout>
      )}
    </>
  );
}

function AcceptDialog({ drift: current, onClose }: { drift: DriftDetail; onClose: () => void }) {
  // The acceptance is of what the admin saw, so live updates must not change it underneath them.
  const [drift] = useState(current);
  const [minutes, setMinutes] = useState(String(DAY));
  const { fingerprint, changes } = drift.toAccept;
  const accepted = new Set(drift.acceptances.flatMap(({ clusters }) => clusters));
  const open = drift.clusters.filter((cluster) => !accepted.has(cluster));
  return (
    <AcceptanceForm
      title="Accept this drift?"
      description={`${drift.kind} ${qualifiedName(drift)} moves to the tab Accepted, and no longer counts as drift in Holdfast.${accepted.size ? " Where it is accepted already, this takes the place of that." : ""}`}
      verb="Accept"
      path={`${urls.driftRow(drift.id)}/accept`}
      body={{ fingerprint, minutes: Number(minutes) }}
      clusters={drift.clusters}
      suggested={open.length ? open : drift.clusters}
      forbidden={drift.actions.accept.forbidden}
      obstacle={current.toAccept.fingerprint !== fingerprint && "The drift has changed. Cancel, and review it again."}
      onClose={onClose}
    >
      <ul aria-label="What is accepted" className="space-y-1 rounded-md border bg-sunken px-3 py-2 wrap-anywhere">
        {[...new Set(changes)].map((change) => (
          <li key={change}>{change}</li>
        ))}
      </ul>
      <Consequences drift={drift} />
      <div className="space-y-1">
        <p className="caption">For how long</p>
        <Segments label="For how long" options={TERMS} value={minutes} onChange={setMinutes} />
      </div>
    </AcceptanceForm>
  );
}

export function AcceptDrift({ drift }: { drift: DriftDetail }) {
  if (drift.state === "false-alarm") return null;
  return (
    <ActionButton
      label="Accept"
      icon={CalendarCheck}
      unavailable={drift.actions.accept.unavailable ?? drift.toAccept.obstacle}
    >
      {(close) => <AcceptDialog drift={drift} onClose={close} />}
    </ActionButton>
  );
}
