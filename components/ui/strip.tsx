import type { LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import type { Tone } from "./tone";

interface Props {
  tone: Tone;
  icon: LucideIcon;
  title?: string;
  role?: "alert" | "status";
  /** Lines the text up with the page's content, for a strip as wide as the window. */
  pageWide?: boolean;
  children: ReactNode;
}

export function Strip({ tone, icon: Icon, title, role = "status", pageWide, children }: Props) {
  return (
    <div role={role} data-tone={tone} className="border-b border-tone-line bg-tone-soft">
      <div className={`flex gap-2 py-1.5 ${pageWide ? "page-width" : "px-4"}`}>
        <Icon className="mt-0.5 size-4 shrink-0 text-tone" />
        <p className="min-w-0 wrap-anywhere">
          {title && <strong className="font-semibold text-tone">{title} </strong>}
          {children}
        </p>
      </div>
    </div>
  );
}
