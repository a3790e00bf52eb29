import type { ComponentProps, ReactNode } from "react";

type Props = Omit<ComponentProps<"input">, "onChange"> & { label: ReactNode; onChange: (value: string) => void };

export function TextField({ label, onChange, ...props }: Props) {
  return (
    <label className="block space-y-1">
      <span className="caption block wrap-anywhere">{label}</span>
      <input
        className="control w-full"
        autoComplete="off"
        onChange={(event) => onChange(event.target.value)}
        {...props}
      />
    </label>
  );
}
