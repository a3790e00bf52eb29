import { Button as BaseButton } from "@base-ui/react/button";
import type { ComponentProps } from "react";

const VARIANTS = {
  primary: "border-transparent bg-ink px-3 text-surface hover:bg-ink/85",
  danger: "border-transparent bg-danger px-3 text-surface hover:bg-danger/90",
  secondary: "border-edge/60 bg-surface px-3 hover:bg-sunken",
  icon: "w-8 border-transparent text-muted hover:bg-sunken hover:text-ink aria-pressed:bg-sunken aria-pressed:text-ink",
};

export type Variant = keyof typeof VARIANTS;

export const buttonClass = (variant: Variant) =>
  `inline-flex min-h-8 shrink-0 items-center justify-center gap-1.5 rounded-md border text-sm font-medium aria-disabled:cursor-not-allowed aria-disabled:opacity-45 [&>svg]:size-4 [&>svg]:shrink-0 ${VARIANTS[variant]}`;

/** It stays focusable while disabled, so that keyboard users can reach the reason. */
export function Button({
  variant = "secondary",
  className = "",
  ...props
}: ComponentProps<"button"> & { variant?: Variant }) {
  return <BaseButton focusableWhenDisabled className={`${buttonClass(variant)} ${className}`} {...props} />;
}
