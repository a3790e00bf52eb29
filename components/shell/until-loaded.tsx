import type { ReactNode } from "react";
import { Page } from "@/components/ui/page";
import { formatNumber } from "@/components/ui/text/format";
import { usePercentRead, useStatus } from "./api/queries";

/** Part of a fleet could pass for a fleet with nothing pending, so no page shows until all of it is read. */
export function UntilLoaded({ children }: { children: ReactNode }) {
  const sync = useStatus().data?.sync;
  const percent = usePercentRead();
  if (percent !== undefined) return <Progress value={percent} max={100} text={`${percent}% read`} />;
  if (sync?.state !== "loading") return children;
  const { read = 0, total } = sync.progress ?? {};
  const text = `${formatNumber(read)} ${total ? `of ${formatNumber(total)} ` : ""}deployments read`;
  return <Progress value={total ? read : 0} max={total} text={text} />;
}

function Progress({ value, max, text }: { value: number; max?: number; text: string }) {
  return (
    <Page title="Reading the fleet" lead="This page opens by itself once every deployment has been read.">
      <div className="card max-w-xl space-y-2 p-4">
        <progress
          aria-labelledby="progress"
          className="h-1.5 w-full overflow-hidden rounded-full bg-line [&::-moz-progress-bar]:bg-accent [&::-webkit-progress-bar]:bg-line [&::-webkit-progress-value]:bg-accent"
          max={max}
          value={value}
        />
        <p id="progress">{text}</p>
      </div>
    </Page>
  );
}
