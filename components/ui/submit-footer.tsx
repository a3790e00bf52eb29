import { type ReactNode, useId } from "react";
import { Button } from "./button";
import { ModalFooter } from "./modal";

interface Props {
  /** Why the form cannot be sent yet. */
  obstacle: ReactNode;
  isPending: boolean;
  variant?: "primary" | "danger";
  /** Stands between Cancel and the button that sends. */
  more?: ReactNode;
  onClose: () => void;
  /** The label of the button that sends. */
  children: ReactNode;
}

export function SubmitFooter({ obstacle, isPending, variant = "primary", more, onClose, children }: Props) {
  const hint = useId();
  return (
    <ModalFooter>
      <p id={hint} className="mr-auto text-xs text-muted wrap-anywhere">
        {obstacle}
      </p>
      <Button disabled={isPending} onClick={onClose}>
        Cancel
      </Button>
      {more}
      <Button type="submit" variant={variant} disabled={Boolean(obstacle)} aria-describedby={hint}>
        {children}
      </Button>
    </ModalFooter>
  );
}
