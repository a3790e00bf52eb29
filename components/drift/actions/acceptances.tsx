import { CalendarCheck, CalendarX } from "lucide-react";
import { useState } from "react";
import { urls } from "@/components/shell/navigation/urls";
import { Callout } from "@/components/ui/callout";
import { ClusterLinks } from "@/components/ui/name-links";
import { userName } from "@/components/ui/text/format";
import { Clock } from "@/components/ui/time";
import type { AcceptanceView, DriftDetail } from "@/lib/server/views/drift";
import { AcceptanceForm } from "./acceptance-form";
import { ActionButton } from "./action-button";

interface Props {
  drift: DriftDetail;
  acceptance: AcceptanceView;
}

function EndDialog({ drift, acceptance, onClose }: Props & { onClose: () => void }) {
  const [clusters] = useState(acceptance.clusters);
  return (
    <AcceptanceForm
      title="End this acceptance?"
      description="The drift returns to the list and the counts. Nothing changes on the cluster."
      verb="End"
      path={`${urls.driftRow(drift.id)}/end-acceptance`}
      clusters={clusters}
      suggested={clusters}
      forbidden={drift.actions.accept.forbidden}
      onClose={onClose}
    />
  );
}

function Note({ drift, acceptance }: Props) {
  const { by, reason, until, clusters } = acceptance;
  return (
    <Callout tone="info" icon={CalendarCheck}>
      <div className="flex flex-wrap items-start justify-between gap-2">
        <div className="min-w-0 flex-1 basis-64 space-y-1">
          <p>
            <span className="font-semibold text-tone">
              Accepted by {userName(by)} until <Clock at={until} />
            </span>
            , on <ClusterLinks names={clusters} />
          </p>
          <p className="whitespace-pre-line">{reason}</p>
        </div>
        <ActionButton label="End acceptance" icon={CalendarX} unavailable={drift.actions.accept.unavailable}>
          {(close) => <EndDialog drift={drift} acceptance={acceptance} onClose={close} />}
        </ActionButton>
      </div>
    </Callout>
  );
}

/** Who has accepted this drift, why, where and until when. */
export const Acceptances = ({ drift }: { drift: DriftDetail }) =>
  drift.acceptances.map((acceptance) => <Note key={acceptance.id} drift={drift} acceptance={acceptance} />);
