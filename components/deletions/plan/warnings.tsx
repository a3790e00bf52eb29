import { Info, TriangleAlert } from "lucide-react";
import { Callout } from "@/components/ui/callout";
import { CappedList } from "@/components/ui/capped-list";
import { Facts } from "@/components/ui/facts";
import { Names } from "@/components/ui/names";
import { sentence } from "@/components/ui/text/format";
import { present } from "@/lib/base/collections";
import { httpsLink } from "@/lib/base/https-link";
import type { ObjectRef, UpgradeWarning } from "@/lib/plan/types";
import type { AcrossClusters, CombinedPlan } from "./combined-plan";
import { qualifiedName } from "./effects";
import { placeOf, Remarks } from "./remarks";

const nameOf = (ref: ObjectRef) => `${ref.kind} ${qualifiedName(ref)}`;

function Warning({ warning }: { warning: AcrossClusters<UpgradeWarning> }) {
  const { text, object, field, hurts = present([object]), fix, link } = warning.value;
  const guide = httpsLink(link);
  const facts = {
    Field: field && (
      <>
        <code className="font-mono text-xs">{field}</code> {object && `of ${nameOf(object)}`}
      </>
    ),
    Hurts: hurts.length > 0 && <Names names={hurts.map(nameOf)} />,
    Fix: fix && sentence(fix),
    Guide: guide && (
      <a className="link" href={guide} target="_blank" rel="noreferrer">
        {guide.slice("https://".length)}
      </a>
    ),
  };
  return (
    <li className="space-y-1">
      <p>
        {text} <span className="text-muted">({placeOf(warning)})</span>
      </p>
      <Facts facts={facts} isStacked />
    </li>
  );
}

export function Warnings({ combined: { warnings, notices } }: { combined: CombinedPlan }) {
  return (
    <>
      {warnings.length > 0 && (
        <Callout tone="danger" icon={TriangleAlert} title="Before this rolls out">
          <CappedList values={warnings} most={4} className="space-y-3">
            {(warning) => <Warning key={warning.id} warning={warning} />}
          </CappedList>
        </Callout>
      )}
      {notices.length > 0 && (
        <Callout tone="info" icon={Info} title="Good to know">
          <Remarks remarks={notices} />
        </Callout>
      )}
    </>
  );
}
