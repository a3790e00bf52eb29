import { TriangleAlert } from "lucide-react";
import { Button } from "../button";
import { Placeholder, type PlaceholderProps } from "../placeholder";

interface Props extends Pick<PlaceholderProps, "as" | "children"> {
  what: string;
  message?: string;
  onRetry: () => void;
}

export function Failed({ what, message, onRetry, as, children }: Props) {
  return (
    <Placeholder role="alert" tone="danger" icon={TriangleAlert} title={`Could not load ${what}`} as={as}>
      <p>{message}</p>
      <div className="flex flex-wrap justify-center gap-2">
        <Button onClick={() => onRetry()}>Try again</Button>
        {children}
      </div>
    </Placeholder>
  );
}
