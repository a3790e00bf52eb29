import { columnsOf } from "@/components/deletions/deletion-columns";
import { urls } from "@/components/shell/navigation/urls";
import { Link } from "@/components/ui/link";
import { ListView, type ListViewProps } from "@/components/ui/list/list-view";
import { Table } from "@/components/ui/list/table";
import { Panel } from "@/components/ui/panel";
import { UPGRADE } from "@/components/ui/status/subject";
import { formatNumber } from "@/components/ui/text/format";
import type { DeletionSummary } from "@/lib/server/views/fleet";

const TITLE = "Upgrades that wait";
const MOST_ROWS = 4;

export function WaitingUpgrades({ query }: Pick<ListViewProps<DeletionSummary>, "query">) {
  const total = query.data?.total;
  if (!total && !query.isError) return null;
  const all = (
    <Link className="link" href={urls.upgrades()}>
      {total ? `See all ${formatNumber(total)}` : "Open Upgrades"}
    </Link>
  );
  return (
    <Panel title={TITLE} aside={all}>
      <ListView noun="pending upgrades" query={query} empty={undefined}>
        {({ rows }) => <Table label={TITLE} columns={columnsOf(UPGRADE)} rows={rows.slice(0, MOST_ROWS)} />}
      </ListView>
    </Panel>
  );
}
