import { SearchSelect } from "@/components/ui/search-select";
import { clusterName, formatNumber } from "@/components/ui/text/format";
import type { DriftDetail } from "@/lib/server/views/drift";

/** No cluster has this id, since each has a slash. */
const DESIRED = "desired";
const nameOfSide = (side: string) => (side === DESIRED ? "What Fleet deployed" : clusterName(side));

interface Props {
  drift: DriftDetail;
  cluster: string;
  against: string | null;
  onChoose: (choice: Pick<Props, "cluster" | "against">) => void;
}

export function ClusterChoice({ drift, cluster, against, onChoose }: Props) {
  return (
    <>
      <SearchSelect
        label={drift.clusterCount > 1 ? `Cluster (the same on ${formatNumber(drift.clusterCount)})` : "Cluster"}
        values={drift.clusters}
        value={cluster}
        nameOf={clusterName}
        onChange={(chosen) => onChoose({ cluster: chosen, against: chosen === against ? null : against })}
      />
      <SearchSelect
        label="Compare with"
        values={[DESIRED, ...drift.comparable]}
        value={against ?? DESIRED}
        nameOf={nameOfSide}
        onChange={(chosen) => onChoose({ cluster, against: chosen === DESIRED ? null : chosen })}
      />
    </>
  );
}
