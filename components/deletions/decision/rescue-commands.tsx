import { CappedList } from "@/components/ui/capped-list";
import { Command } from "@/components/ui/command";
import { ClusterLinks } from "@/components/ui/name-links";
import { groupBy } from "@/lib/base/collections";
import type { DeletionItem } from "@/lib/server/views/fleet";

export function RescueCommands({ items }: { items: DeletionItem[] }) {
  const groups = [...groupBy(items, ({ rescue }) => rescue?.command)].flatMap(([command, group]) =>
    command ? [{ command, group }] : [],
  );
  if (groups.length === 0) return null;
  return (
    <CappedList values={groups} most={1} className="space-y-3">
      {({ command, group }) => (
        <li key={command} className="space-y-1">
          <p className="caption wrap-anywhere">
            To rescue {group[0].title} by hand, run this on <ClusterLinks names={group.map(({ cluster }) => cluster)} />
          </p>
          <Command label="Rescue command" text={command} />
        </li>
      )}
    </CappedList>
  );
}
