import type { LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import type { Tone } from "./tone";

interface Props {
  tone: Tone;
  icon: LucideIcon;
  title?: string;
  role?: "alert" | "status";
  children?: ReactNode;
}

export function Callout({ tone, icon: Icon, title, role, children }: Props) {
  return (
    <div role={role} data-tone={tone} className="toned flex gap-2.5 rounded-lg px-3.5 py-2.5">
      <Icon className="mt-0.5 size-4 shrink-0 text-tone" />
      <div className="min-w-0 flex-1 space-y-1 wrap-anywhere">
        {title && <p className="font-semibold text-tone">{title}</p>}
        {children}
      </div>
    </div>
  );
}
