import { CircleHelp } from "lucide-react";
import { CappedList } from "@/components/ui/capped-list";
import type { Look } from "@/components/ui/tone";
import type { ClusterRow } from "@/lib/server/views/fleet";

export const ACCESS_LOOKS: Record<ClusterRow["access"], Look> = {
  read: { label: "Read", tone: "success" },
  connecting: { label: "Connecting", tone: "info" },
  unread: { label: "Unread", tone: "unknown", icon: CircleHelp },
};

export const ROUTE_WORDS: Record<ClusterRow["route"], string> = {
  management: "The management cluster",
  secret: "By its kubeconfig Secret",
  context: "By a mapped context",
  snapshot: "From the snapshot",
  none: "No route",
};

export const Labels = ({ labels, most }: Pick<ClusterRow, "labels"> & { most: number }) => (
  <CappedList values={Object.entries(labels)} most={most} className="flex flex-wrap items-center gap-1 text-xs">
    {([name, value]) => (
      <li key={name} className="rounded border bg-sunken px-1.5 py-px wrap-anywhere">
        {name}={value}
      </li>
    )}
  </CappedList>
);
