import { SearchX } from "lucide-react";
import { Button } from "../button";
import { Placeholder } from "../placeholder";

export function NoMatch({ noun, onClear }: { noun: string; onClear?: () => void }) {
  return (
    <Placeholder icon={SearchX} title={`No ${noun} match`}>
      {onClear && <Button onClick={onClear}>Clear search and filters</Button>}
    </Placeholder>
  );
}
