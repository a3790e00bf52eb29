import type { ReactNode } from "react";

interface Props {
  name: string;
  checked: boolean;
  onChoose: () => void;
  children: ReactNode;
}

export function RadioLabel({ name, checked, onChoose, children }: Props) {
  return (
    <label className="flex cursor-pointer items-start gap-2 font-semibold wrap-anywhere">
      <input
        type="radio"
        name={name}
        className="mt-0.75 size-3.5 shrink-0 accent-ink"
        checked={checked}
        onChange={onChoose}
      />
      {children}
    </label>
  );
}
