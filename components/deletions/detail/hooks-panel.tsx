import { Badge } from "@/components/ui/badge";
import { CappedList } from "@/components/ui/capped-list";
import { Panel } from "@/components/ui/panel";
import { OUTCOME_LOOKS } from "@/components/ui/status/looks";
import { sentence } from "@/components/ui/text/format";
import type { CombinedPlan } from "../plan/combined-plan";
import { qualifiedName } from "../plan/effects";
import { placeOf } from "../plan/remarks";

export function HooksPanel({ hooks }: Pick<CombinedPlan, "hooks">) {
  if (hooks.length === 0) return null;
  return (
    <Panel title="Hooks" aside="Helm runs these">
      <CappedList values={hooks} className="divide-y *:px-4 *:py-3">
        {(shared) => {
          const { value: hook } = shared;
          return (
            <li key={shared.id} className="space-y-1.5 wrap-anywhere">
              <div className="flex flex-wrap items-center gap-x-2 gap-y-1">
                <span className="font-medium">
                  {hook.kind} {qualifiedName(hook)}
                </span>
                <Badge label={hook.events.join(", ")} tone="neutral" />
                {!hook.known && <Badge {...OUTCOME_LOOKS.unknown} label="Effect unknown" />}
                <span className="text-xs text-muted sm:ml-auto">{placeOf(shared)}</span>
              </div>
              <p>{sentence(hook.effect)}</p>
              {hook.command && (
                <pre className="whitespace-pre-wrap rounded-md border bg-sunken px-2.5 py-2 font-mono text-xs">
                  {hook.command}
                </pre>
              )}
            </li>
          );
        }}
      </CappedList>
    </Panel>
  );
}
