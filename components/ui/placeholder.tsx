import type { LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import type { Tone } from "./tone";

export interface PlaceholderProps {
  icon: LucideIcon;
  title: string;
  tone?: Tone;
  as?: "p" | "h1" | "h2";
  role?: "alert" | "status";
  children?: ReactNode;
}

export function Placeholder({
  icon: Icon,
  title,
  tone = "neutral",
  as: Title = "p",
  role,
  children,
}: PlaceholderProps) {
  return (
    <div role={role ?? "status"} className="flex flex-col items-center gap-2 px-6 py-10 text-center">
      <span data-tone={tone} className="toned grid size-10 place-items-center rounded-full text-tone">
        <Icon className="size-5" />
      </span>
      <Title className="text-base font-semibold text-balance">{title}</Title>
      <div className="max-w-lg space-y-3 text-muted wrap-anywhere">{children}</div>
    </div>
  );
}
