import { Lock } from "lucide-react";
import { Button } from "@/components/ui/button";
import { Placeholder } from "@/components/ui/placeholder";
import { get, useSteadyQuery } from "../api/queries";
import { hasStatus } from "../api/request";

const useSteadyStatus = () => useSteadyQuery(get("/status"));

/** True for someone who has signed in and may view no workspace. */
export const useHasNoRole = () => hasStatus(useSteadyStatus().error, 403);

/** Takes the place of every page, each of whose parts would fail with the same words. */
export function NoRole() {
  const { error } = useSteadyStatus();
  return (
    <div className="card">
      <Placeholder as="h1" icon={Lock} title="You have no role here yet">
        <p>{error?.message}</p>
        <Button onClick={() => location.reload()}>Try again</Button>
      </Placeholder>
    </div>
  );
}
