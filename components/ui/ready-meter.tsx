import { formatNumber } from "./text/format";

export function ReadyMeter({ ready, deployments }: { ready: number; deployments: number }) {
  return (
    <span className="flex items-center gap-2 whitespace-nowrap tabular-nums">
      <span className="h-1.5 min-w-12 flex-1 overflow-hidden rounded-full bg-line">
        <span
          data-tone="success"
          className="block h-full bg-tone"
          style={{ width: `${(100 * ready) / (deployments || 1)}%` }}
        />
      </span>
      <span className="min-w-12">
        {formatNumber(ready)} of {formatNumber(deployments)}
      </span>
    </span>
  );
}
