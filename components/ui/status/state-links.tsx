import { type Params, urls } from "@/components/shell/navigation/urls";
import { DEPLOYMENT_STATES } from "@/lib/server/views/constants";
import type { Counts, DeploymentState } from "@/lib/server/views/fleet";
import { Badge } from "../badge";
import { Link } from "../link";
import { formatNumber } from "../text/format";
import { deploymentLook } from "./looks";

/** How many deployments are in each state. Each leads to their list. */
export function StateLinks({ states, within }: { states: Counts<DeploymentState>; within?: Params }) {
  return (
    <ul aria-label="Deployments by state" className="flex flex-wrap gap-1.5 empty:hidden">
      {DEPLOYMENT_STATES.filter((state) => states[state]).map((state) => (
        <li key={state}>
          <Link className="flex rounded-full py-0.5 hover:opacity-80" href={urls.deployments({ ...within, state })}>
            <Badge {...deploymentLook(state)} label={`${formatNumber(states[state] ?? 0)} ${state}`} />
          </Link>
        </li>
      ))}
    </ul>
  );
}
