import { RefreshCw, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { Callout } from "@/components/ui/callout";

export function Conflict({ message, children }: { message?: string; children?: ReactNode }) {
  return (
    <Callout role="alert" tone="warning" icon={RefreshCw} title="This changed while you were looking">
      <p>{message ?? "The plan changed, or someone else decided. Review it again before you decide."}</p>
      {children}
    </Callout>
  );
}

export function Failure({ message }: { message: string }) {
  return (
    <Callout role="alert" tone="danger" icon={TriangleAlert} title="The decision failed">
      <p>{message}</p>
    </Callout>
  );
}
