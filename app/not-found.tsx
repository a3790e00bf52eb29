import { SearchX } from "lucide-react";
import { urls } from "@/components/shell/navigation/urls";
import { Link } from "@/components/ui/link";
import { Placeholder } from "@/components/ui/placeholder";

export default function NotFound() {
  return (
    <Placeholder icon={SearchX} title="There is no such page" as="h1">
      <Link className="link" href={urls.overview}>
        Go to the overview
      </Link>
    </Placeholder>
  );
}
