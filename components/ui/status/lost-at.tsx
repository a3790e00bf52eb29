import { Time } from "../time";

export function LostAt({ at }: { at: string | undefined }) {
  if (!at) return null;
  return (
    <span className="text-xs font-normal whitespace-nowrap text-muted">
      last read <Time at={at} />
    </span>
  );
}
