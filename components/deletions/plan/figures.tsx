import { formatBytes, formatNumber } from "@/components/ui/text/format";
import type { Tone } from "@/components/ui/tone";
import type { Impact } from "@/lib/server/views/fleet";
import { countOrLowerBound, goneObjects } from "./impact";

export function Figures({ clusters, impact, incomplete }: { clusters: number; impact: Impact; incomplete: boolean }) {
  const loss: Tone | undefined = impact.volumes > 0 ? "danger" : undefined;
  const sizeUnknown = impact.volumes > 0 && impact.bytes === 0;
  const figures = [
    { label: "Clusters", value: formatNumber(clusters) },
    { label: "Volumes at stake", value: countOrLowerBound(impact.volumes, incomplete), tone: loss },
    {
      label: "Storage at stake",
      value: countOrLowerBound(impact.bytes, incomplete || sizeUnknown, formatBytes),
      tone: loss,
    },
    { label: "Workloads at stake", value: countOrLowerBound(impact.workloads, incomplete) },
    { label: "Objects to delete", value: countOrLowerBound(goneObjects(impact), incomplete) },
  ];
  return (
    <dl className="grid grid-cols-2 flex-wrap gap-x-8 gap-y-3 sm:flex">
      {figures.map(({ label, value, tone }) => (
        <div key={label} className="sm:flex-auto">
          <dt className="caption">{label}</dt>
          <dd data-tone={tone} className="whitespace-nowrap text-xl font-semibold tracking-tight data-tone:text-tone">
            {value}
          </dd>
        </div>
      ))}
    </dl>
  );
}
