import { Check, CircleDashed, CircleX, Hourglass, Rocket, SkipForward, TriangleAlert } from "lucide-react";
import { DELETION_LOOKS } from "@/components/ui/status/looks";
import type { Look } from "@/components/ui/tone";
import type { ClusterState } from "@/lib/server/views/timing";

export const CLUSTER_LOOKS: Record<ClusterState, Look> = {
  failed: { label: "Failed", tone: "danger", icon: CircleX },
  "not-ready": { label: "Not Ready", tone: "warning", icon: TriangleAlert },
  deploying: { label: "Under way", tone: "info", icon: Rocket },
  soaking: { label: "Soaking", tone: "info", icon: Hourglass },
  held: DELETION_LOOKS.held,
  pending: { label: "Not offered", tone: "neutral", icon: CircleDashed },
  skipped: { label: "Comes later", tone: "neutral", icon: SkipForward },
  ready: { label: "Ready", tone: "success", icon: Check },
};
