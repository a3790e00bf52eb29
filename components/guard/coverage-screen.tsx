"use client";

import { urls } from "@/components/shell/navigation/urls";
import { Badge } from "@/components/ui/badge";
import { Link } from "@/components/ui/link";
import { optionsOf } from "@/components/ui/list/options";
import { SearchableList } from "@/components/ui/list/searchable-list";
import type { Column } from "@/components/ui/list/types";
import { clusterName } from "@/components/ui/text/format";
import { TwoLines } from "@/components/ui/two-lines";
import type { CoverageRow, WebhookHealth } from "@/lib/server/views/guard";
import { GuardFrame } from "./guard-frame";
import { healthLook, healthText, PROTECTION_LOOKS, protectionLook } from "./looks";

const Health = (health: WebhookHealth) => (
  <TwoLines below={healthText(health)}>
    <Badge {...healthLook(health)} />
  </TwoLines>
);

const FILTERS = [{ param: "protection", label: "Protection", options: optionsOf(PROTECTION_LOOKS) }];
const COLUMNS: Column<CoverageRow>[] = [
  { heading: "Protection", className: "w-44", cell: (row) => <Badge {...protectionLook(row)} /> },
  {
    heading: "Cluster",
    className: "min-w-32",
    cell: ({ id }) => (
      <TwoLines
        below={
          id.includes("/") && (
            <Link className="link" href={urls.cluster(id)}>
              Its deployments
            </Link>
          )
        }
      >
        <Link className="row-link" href={urls.crds({ cluster: id })}>
          {clusterName(id)}
        </Link>
      </TwoLines>
    ),
  },
  { heading: "Gate", className: "min-w-36 wrap-anywhere", cell: (row) => <Health {...row.gate} /> },
  { heading: "Guard", className: "w-2/5 min-w-56 wrap-anywhere", cell: (row) => <Health {...row.guard} /> },
];

export function CoverageScreen() {
  return (
    <GuardFrame lead="Which clusters have a gate and a guard that answer a dry run, and what their policies let through.">
      <SearchableList
        noun="clusters"
        url={urls.guard}
        columns={COLUMNS}
        filters={FILTERS}
        empty={{ title: "Fleet has no clusters" }}
      />
      <p className="max-w-3xl text-muted">
        The gate holds Fleet's deletions and upgrades on the management cluster. The guard runs on each cluster, and
        refuses to delete a CRD, namespace or volume that is in use, whoever asks. To set it up, see{" "}
        <code className="font-mono text-xs">holdfast guard install</code>.
      </p>
    </GuardFrame>
  );
}
