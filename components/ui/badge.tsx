import type { Look } from "./tone";

export function Badge({ label, tone, icon: Icon }: Look) {
  return (
    <span
      data-tone={tone}
      className="toned inline-flex h-5 items-center gap-1 whitespace-nowrap rounded-full px-2 align-top text-xs font-medium text-tone"
    >
      {Icon && <Icon className="size-3 shrink-0" />}
      {label}
    </span>
  );
}
