import { ShieldCheck, ShieldOff } from "lucide-react";
import { useQueryState } from "nuqs";
import { Badge } from "@/components/ui/badge";
import { CappedList } from "@/components/ui/capped-list";
import { Panel } from "@/components/ui/panel";
import { RadioLabel } from "@/components/ui/radio-label";
import { RISK_LOOKS } from "@/components/ui/status/looks";
import { count, sentence } from "@/components/ui/text/format";
import type { Look } from "@/components/ui/tone";
import type { HazardFinding, VersionReport } from "@/lib/server/views/upgrades";
import { PlansView } from "../forecast/plans-view";

const CERTAINTY_LOOKS: Record<HazardFinding["certainty"], Look> = {
  will: { label: "Will happen", tone: "danger" },
  may: { label: "May happen", tone: "unknown" },
};

/** One hazard can be certain for some bundles and only possible for others. */
const keyOf = ({ id, certainty }: HazardFinding) => `${id}.${certainty}`;

/** A version that is not in the table has one plan, which only repeats that. */
const hasPlansToShow = ({ plans }: HazardFinding) => plans.some(({ bundle, objects }) => bundle || objects.length > 0);

function Origin({ title, versions, source }: VersionReport["cleared"][number]) {
  return (
    <span className="text-xs text-muted sm:ml-auto">
      {versions} ·{" "}
      <a className="link" href={source} target="_blank" rel="noreferrer" aria-label={`Source: ${title}`}>
        Source
      </a>
    </span>
  );
}

function GateWord({ holds, text }: NonNullable<HazardFinding["gate"]>) {
  const Icon = holds ? ShieldCheck : ShieldOff;
  return (
    <p data-tone={holds ? "success" : "danger"} className="flex max-w-4xl gap-1.5">
      <Icon className="mt-0.5 size-4 shrink-0 text-tone" /> {sentence(text)}
    </p>
  );
}

export function Findings({ findings }: { findings: HazardFinding[] }) {
  const [asked, choose] = useQueryState("finding");
  if (findings.length === 0) return null;
  const planned = findings.filter(hasPlansToShow);
  const chosen = planned.find((finding) => keyOf(finding) === asked) ?? planned[0];
  return (
    <>
      <Panel title="Hazards that apply here" aside="Worst first">
        <ul className="divide-y">
          {findings.map((finding) => (
            <li key={keyOf(finding)} className="space-y-1.5 px-4 py-3 wrap-anywhere">
              <div className="flex flex-wrap items-center gap-x-2 gap-y-1">
                <Badge {...CERTAINTY_LOOKS[finding.certainty]} />
                <Badge {...RISK_LOOKS[finding.risk]} />
                <h3 className="font-semibold">{finding.title}</h3>
                <Origin {...finding} />
              </div>
              <p className="max-w-4xl">{sentence(finding.text)}</p>
              <p className="max-w-4xl text-muted">
                <span className="font-medium text-ink">Remedy:</span> {sentence(finding.remedy)}
              </p>
              {finding.gate && <GateWord {...finding.gate} />}
              {planned.length > 1 && planned.includes(finding) && (
                <RadioLabel name="finding" checked={finding === chosen} onChoose={() => choose(keyOf(finding))}>
                  Show its {count(finding.plans.length, "plan")} below
                </RadioLabel>
              )}
            </li>
          ))}
        </ul>
      </Panel>
      {chosen && (
        <>
          <h2 className="text-base font-semibold wrap-anywhere">
            What {chosen.certainty} happen <span className="font-normal text-muted">· {chosen.title}</span>
          </h2>
          <PlansView key={keyOf(chosen)} plans={chosen.plans} />
        </>
      )}
    </>
  );
}

export function Cleared({ cleared }: Pick<VersionReport, "cleared">) {
  if (cleared.length === 0) return null;
  return (
    <Panel title="Hazards on the way that touch nothing here">
      <CappedList values={cleared} className="divide-y *:px-4 *:py-2">
        {(hazard) => (
          <li key={hazard.id} className="flex flex-wrap items-baseline gap-x-4 wrap-anywhere">
            {hazard.title} <Origin {...hazard} />
          </li>
        )}
      </CappedList>
    </Panel>
  );
}
