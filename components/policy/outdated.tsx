import { History } from "lucide-react";
import { Button } from "@/components/ui/button";
import { Callout } from "@/components/ui/callout";

interface Props {
  change: "changed" | "deleted";
  onReload: () => void;
  onKeep: () => void;
}

export function Outdated({ change, onReload, onKeep }: Props) {
  return (
    <Callout role="alert" tone="warning" icon={History} title={`This policy has been ${change} since you opened it`}>
      <p>What you see here is not in force. To keep a copy of it, download it.</p>
      <div className="flex flex-wrap gap-2">
        <Button onClick={onReload}>Drop my edits and load it again</Button>
        {change === "deleted" && <Button onClick={onKeep}>Keep my edits for a new policy</Button>}
      </div>
    </Callout>
  );
}
