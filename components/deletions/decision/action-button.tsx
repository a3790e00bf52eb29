import { type ComponentProps, useId } from "react";
import { Button } from "@/components/ui/button";
import { useSubject } from "@/components/ui/status/subject";
import type { Verdict } from "@/lib/server/views/fleet";
import type { Coverage } from "./coverage";
import { Skipped } from "./skipped";
import { actionLabel, wordsOf } from "./wording";

type Props = ComponentProps<typeof Button> & { verdict: Verdict; coverage: Coverage };

export function ActionButton({ verdict, coverage, disabled, ...button }: Props) {
  const hint = useId();
  const subject = useSubject();
  const { effect, icon: Icon } = wordsOf(verdict, subject);
  const available = coverage.items.length > 0;
  return (
    <div className="space-y-1">
      <Button className="w-full" aria-describedby={hint} disabled={disabled || !available} {...button}>
        <Icon />
        {actionLabel(verdict, coverage.items, subject)}
        {verdict !== "block" && "…"}
      </Button>
      <div id={hint} className="text-xs text-muted">
        {available && <p>{effect}</p>}
        <Skipped coverage={coverage} />
      </div>
    </div>
  );
}
