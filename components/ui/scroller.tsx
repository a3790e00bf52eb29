import type { ReactNode } from "react";

export function Scroller({
  label,
  className = "",
  children,
}: {
  label: string;
  className?: string;
  children: ReactNode;
}) {
  return (
    // biome-ignore lint/a11y/useSemanticElements: a fieldset is for form controls
    <div
      role="group"
      aria-label={label}
      // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard can only scroll what it can focus
      tabIndex={0}
      className={`relative min-w-0 overflow-auto -outline-offset-2 ${className}`}
    >
      {children}
    </div>
  );
}
