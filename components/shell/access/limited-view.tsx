import { Eye } from "lucide-react";
import { Strip } from "@/components/ui/strip";
import { useSession } from "../api/queries";

/** So that "All clear" is not taken for the whole fleet. */
export function LimitedView() {
  const session = useSession().data;
  if (!session || session.seesAll) return null;
  return (
    <Strip pageWide tone="neutral" icon={Eye}>
      Your roles show you only {session.workspaces.map(({ name }) => name).join(", ")}.
    </Strip>
  );
}
