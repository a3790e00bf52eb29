import type { ReactNode } from "react";
import { buttonClass } from "./button";

export function FileButton({ onChoose, children }: { onChoose: (file: File) => void; children: ReactNode }) {
  return (
    <label
      className={`${buttonClass("secondary")} relative cursor-pointer outline-offset-2 outline-accent has-focus-visible:outline-2`}
    >
      {children}
      <input
        type="file"
        className="sr-only"
        onChange={({ target }) => {
          const file = target.files?.[0];
          if (file) onChoose(file);
          // Otherwise the same file, once mended, could not be chosen again.
          target.value = "";
        }}
      />
    </label>
  );
}
