import { TriangleAlert } from "lucide-react";
import { Button } from "@/components/ui/button";
import { Placeholder, type PlaceholderProps } from "@/components/ui/placeholder";

interface Props extends Pick<PlaceholderProps, "as"> {
  what: string;
  message?: string;
  onRetry: () => void;
}

export function Failed({ what, message, onRetry, as }: Props) {
  return (
    <Placeholder role="alert" tone="danger" icon={TriangleAlert} title={`Could not load ${what}`} as={as}>
      <p>{message}</p>
      <Button onClick={() => onRetry()}>Try again</Button>
    </Placeholder>
  );
}
