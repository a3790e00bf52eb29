import { CloudOff } from "lucide-react";
import { hasStatus } from "@/components/shell/api/request";
import { Callout } from "@/components/ui/callout";

export function Stale({ what, error }: { what: string; error: Error | null }) {
  if (!error || hasStatus(error, 404)) return null;
  return (
    <Callout role="alert" tone="warning" icon={CloudOff} title={`Stale: ${what} could not be refreshed`}>
      <p>{error.message}</p>
    </Callout>
  );
}
