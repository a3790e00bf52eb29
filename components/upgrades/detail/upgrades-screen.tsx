"use client";

import { ShieldOff } from "lucide-react";
import { columnsOf, PENDING_FILTERS } from "@/components/deletions/deletion-columns";
import { DeletionScreen } from "@/components/deletions/detail/deletion-screen";
import { useStatus } from "@/components/shell/api/queries";
import { urls } from "@/components/shell/navigation/urls";
import { Callout } from "@/components/ui/callout";
import { SearchableList } from "@/components/ui/list/searchable-list";
import { SubjectContext, UPGRADE } from "@/components/ui/status/subject";
import { UpgradesFrame } from "./upgrades-frame";

const FILTERS = PENDING_FILTERS.map((filter) => ({
  ...filter,
  options: filter.options.filter(({ value }) => value !== "keeping"),
}));

export function UpgradesScreen() {
  const gate = useStatus().data?.gate;
  return (
    <UpgradesFrame lead="New versions of bundles that have not rolled out. One row for each cause.">
      {gate && gate.state !== "unknown" && !gate.upgrades && (
        <Callout role="status" tone="warning" icon={ShieldOff} title="Upgrades are not being held">
          <p>
            Fleet rolls out a new version without asking, so only one that waits, such as on a paused bundle or cluster,
            is listed. To hold them, see <code className="font-mono text-xs">holdfast gate install</code>.
          </p>
        </Callout>
      )}
      <SearchableList
        noun="pending upgrades"
        url={urls.upgrades}
        columns={columnsOf(UPGRADE)}
        filters={FILTERS}
        empty={{
          title: "No upgrade is waiting",
          children: "New versions that are held, frozen, queued or paused appear here.",
        }}
      />
    </UpgradesFrame>
  );
}

export const UpgradeScreen = ({ id }: { id: string }) => (
  <SubjectContext value={UPGRADE}>
    <DeletionScreen id={id} />
  </SubjectContext>
);
