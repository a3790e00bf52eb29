import { parseAsInteger, useQueryStates } from "nuqs";
import { formatClock } from "@/components/ui/text/format";
import { present } from "@/lib/base/collections";
import type { ReleaseDetail } from "@/lib/server/views/releases";

const PARAMS = { revision: parseAsInteger, from: parseAsInteger };

/** The revision that is shown, and the one that it is compared with: by default the newest, and the one before it. */
export function useRevisions(release: ReleaseDetail) {
  const [asked, set] = useQueryStates(PARAMS);
  const revision = asked.revision ?? release.revision;
  const others = release.revisions.filter((one) => one.revision !== revision);
  const from = asked.from ?? others.find((one) => one.revision < revision && !one.problem)?.revision;
  return {
    shown: {
      label: "Revision",
      revisions: release.revisions,
      value: revision,
      onChange: (chosen: number) => set({ revision: chosen, from: null }),
    },
    other: {
      label: "Other revision",
      revisions: others,
      value: from,
      onChange: (chosen: number) => set({ from: chosen }),
    },
  };
}

interface Props extends Pick<ReleaseDetail, "revisions"> {
  label: string;
  value?: number;
  onChange: (revision: number) => void;
}

export function RevisionSelect({ label, revisions, value, onChange }: Props) {
  if (revisions.length === 0) return null;
  return (
    <label className="block w-full space-y-1 sm:w-64">
      <span className="caption block">{label}</span>
      <select className="control w-full" value={value ?? ""} onChange={(event) => onChange(Number(event.target.value))}>
        {!revisions.some(({ revision }) => revision === value) && (
          <option disabled value={value ?? ""}>
            {value ? `${value} · not stored` : "Choose one"}
          </option>
        )}
        {revisions.map(({ revision, status, deployedAt, problem }) => (
          <option key={revision} value={revision}>
            {present([
              revision,
              problem ? "unreadable" : status,
              deployedAt && formatClock(deployedAt, Date.now()),
            ]).join(" · ")}
          </option>
        ))}
      </select>
    </label>
  );
}
