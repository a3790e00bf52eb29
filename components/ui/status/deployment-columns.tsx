import { urls } from "@/components/shell/navigation/urls";
import { DEPLOYMENT_STATES } from "@/lib/server/views/constants";
import type { BundleRow } from "@/lib/server/views/fleet";
import { Badge } from "../badge";
import { Link } from "../link";
import type { Column, Filter } from "../list/types";
import { ReadyMeter } from "../ready-meter";
import { clusterName } from "../text/format";
import { deploymentLook } from "./looks";

/** What a bundle and a cluster have in common. */
type Deployed = Pick<
  BundleRow,
  "id" | "name" | "state" | "ready" | "deployments" | "deletions" | "reason" | "reasonFrom" | "falseAlarms"
>;

export const STATE_FILTER = {
  param: "state",
  label: "State",
  options: DEPLOYMENT_STATES.map((state) => ({ value: state, label: state })),
} satisfies Filter;

export const STATE_COLUMN: Column<Pick<Deployed, "state">> = {
  heading: "State",
  className: "w-px",
  cell: (row) => <Badge {...deploymentLook(row.state)} />,
};

export const READY_COLUMN: Column<Deployed> = {
  heading: "Deployments ready",
  className: "w-44",
  cell: (row) => <ReadyMeter ready={row.ready} deployments={row.deployments} />,
};

/** `other` is the half of the deployment that the row does not name. */
export const reasonColumn = (other: "bundle" | "cluster"): Column<Deployed> => ({
  heading: "Why",
  className: "max-w-md min-w-56 wrap-anywhere",
  cell: ({ reason, reasonFrom: from }) => (
    <p title={reason} className="line-clamp-4">
      {from && (
        <>
          <Link className="link" href={urls.deployment(from.bundle, from.cluster)}>
            {other === "cluster" ? `On ${clusterName(from.cluster)}` : from.bundle.split("/").at(-1)}
          </Link>
          {": "}
        </>
      )}
      {reason}
    </p>
  ),
});

export const driftColumn = (param: "bundle" | "cluster"): Column<Deployed> => ({
  heading: "Drift",
  className: "whitespace-nowrap",
  cell: ({ id, name, falseAlarms }) => (
    <>
      {falseAlarms && (
        <div>
          <Link className="link" href={urls.falseAlarms({ [param]: id })}>
            False alarm<span className="sr-only"> of {name}</span>
          </Link>
        </div>
      )}
      <Link className="link" href={urls.drift({ [param]: id })}>
        See drift<span className="sr-only"> of {name}</span>
      </Link>
    </>
  ),
});

export const DELETIONS_COLUMN: Column<Deployed> = {
  heading: "Deletions",
  className: "whitespace-nowrap",
  cell: ({ name, deletions: [first, ...others] }) =>
    first && (
      <Link className="link" href={others.length > 0 ? urls.deletions({ q: name }) : urls.deletion(first)}>
        {others.length + 1} pending<span className="sr-only"> for {name}</span>
      </Link>
    ),
};
