import { Camera, CloudOff, History, Radio, ShieldCheck } from "lucide-react";
import { Badge } from "@/components/ui/badge";
import { Link } from "@/components/ui/link";
import type { Look } from "@/components/ui/tone";
import { driftAgeOf, type Freshness } from "./api/freshness";
import { useFreshness } from "./api/live-updates";
import { useStatus } from "./api/queries";
import { urls } from "./navigation/urls";

const LOOKS: Record<Freshness["state"], Look> = {
  loading: { label: "Loading", tone: "neutral" },
  connecting: { label: "Connecting", tone: "neutral" },
  live: { label: "Live", tone: "success", icon: Radio },
  stale: { label: "Stale", tone: "warning", icon: CloudOff },
  failed: { label: "No data", tone: "danger", icon: CloudOff },
  "signed-out": { label: "Signed out", tone: "danger", icon: CloudOff },
};
const SNAPSHOT: Look = { label: "Snapshot", tone: "info", icon: Camera };

export function Connection() {
  const answer = useStatus();
  const status = answer.data;
  const { state } = useFreshness();
  const isSnapshot = status?.mode === "snapshot";
  const driftAge = state === "live" && driftAgeOf(answer);
  const identity = [status?.user, status?.source].filter(Boolean).join(" on ");
  return (
    <>
      <span title={identity} className="w-0 grow truncate text-right text-xs text-muted max-[85rem]:hidden">
        {identity}
      </span>
      {state === "live" && !isSnapshot && status?.gate.state === "up" && (
        <span className="flex max-lg:hidden">
          <Badge label="Gate up" tone="success" icon={ShieldCheck} />
        </span>
      )}
      <span role="status" aria-label="Connection" className="flex">
        {driftAge ? (
          <Link
            href={urls.drift()}
            className="flex rounded-full"
            title="Drift is not live on some cluster. All else is."
          >
            <Badge label={`Drift ${driftAge}`} tone="warning" icon={History} />
          </Link>
        ) : (
          <Badge {...(state === "live" && isSnapshot ? SNAPSHOT : LOOKS[state])} />
        )}
      </span>
    </>
  );
}
