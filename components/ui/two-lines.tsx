import type { ReactNode } from "react";

export function TwoLines({ children, below }: { children: ReactNode; below?: ReactNode }) {
  return (
    <>
      <div>{children}</div>
      {below && <div className="mt-0.5 text-xs font-normal text-muted">{below}</div>}
    </>
  );
}
