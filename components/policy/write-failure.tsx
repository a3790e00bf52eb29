import { TriangleAlert } from "lucide-react";
import { ApiError } from "@/components/api/request";
import { Callout } from "@/components/ui/callout";

/** Only a refusal shows that nothing was written. With no answer, or a gateway's, the write may have arrived. */
export function WriteFailure({ error, verb }: { error: Error | null; verb: "saved" | "deleted" }) {
  if (!error) return null;
  const isRefused = error instanceof ApiError && error.status !== undefined && error.status < 500;
  const title = isRefused ? `It was not ${verb}` : `It may not have been ${verb}`;
  return (
    <Callout role="alert" tone="danger" icon={TriangleAlert} title={title}>
      <p>
        {error.message} {!isRefused && "This page will not send it again by itself."}
      </p>
    </Callout>
  );
}
