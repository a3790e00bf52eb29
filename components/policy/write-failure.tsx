import { TriangleAlert } from "lucide-react";
import { isRefusal } from "@/components/shell/api/request";
import { Callout } from "@/components/ui/callout";

export function WriteFailure({ error, verb }: { error: Error | null; verb: "saved" | "deleted" | "ended" }) {
  if (!error) return null;
  const isRefused = isRefusal(error);
  const title = isRefused ? `It was not ${verb}` : `It may not have been ${verb}`;
  return (
    <Callout role="alert" tone="danger" icon={TriangleAlert} title={title}>
      <p>
        {error.message} {!isRefused && "This page will not send it again by itself."}
      </p>
    </Callout>
  );
}
