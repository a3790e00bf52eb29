import { type ComponentProps, useId } from "react";
import { Button } from "@/components/ui/button";
import { useSubject } from "@/components/ui/status/subject";
import type { Coverage } from "./coverage";
import { Skipped } from "./skipped";
import { type Action, effectOf, wordsOf } from "./wording";

type Props = ComponentProps<typeof Button> & { action: Action; coverage: Coverage };

export function ActionButton({ action, coverage, disabled, ...button }: Props) {
  const hint = useId();
  const subject = useSubject();
  const { label, icon: Icon } = wordsOf(action, subject);
  const available = coverage.items.length > 0;
  return (
    <div className="space-y-1">
      <Button className="w-full" aria-describedby={hint} disabled={disabled || !available} {...button}>
        <Icon />
        {label(coverage.items.length)}
        {action !== "block" && "…"}
      </Button>
      <div id={hint} className="text-xs text-muted">
        {available && <p>{effectOf(action, coverage.items, subject)}</p>}
        <Skipped coverage={coverage} />
      </div>
    </div>
  );
}
