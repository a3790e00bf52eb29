import { Eye, ShieldAlert } from "lucide-react";
import { urls } from "@/components/shell/navigation/urls";
import { Link } from "@/components/ui/link";
import { Strip } from "@/components/ui/strip";
import { listSome } from "@/components/ui/text/format";
import { useWorkspacePolicies } from "./queries";

export function PolicyBanners() {
  const { policies = [], isOnTrial } = useWorkspacePolicies().data ?? {};
  const observed = policies.filter(({ observeOnly }) => observeOnly).map(({ workspace }) => workspace);
  const broken = policies.find(({ problem }) => problem);
  const linkTo = (workspace: string | undefined) => (
    <Link className="link font-medium" href={urls.policy({ workspace })}>
      Open the policy
    </Link>
  );
  return (
    <>
      {isOnTrial && (
        <Strip pageWide tone="warning" icon={Eye} title="The gate is on trial, and holds nothing new.">
          Fleet deletes without asking.{" "}
          <Link className="link font-medium" href={urls.trial}>
            See what would have been held
          </Link>
        </Strip>
      )}
      {!isOnTrial && observed.length > 0 && (
        <Strip pageWide tone="warning" icon={Eye} title={`Nothing new is being held in ${listSome(observed, 5)}.`}>
          The policy only observes: Fleet deletes without asking, and the history says what would have been held.{" "}
          {linkTo(observed[0])}
        </Strip>
      )}
      {broken && (
        <Strip
          pageWide
          tone="danger"
          icon={ShieldAlert}
          title={
            isOnTrial
              ? "A policy is wrong, and will hold everything once the trial ends."
              : "Even routine changes are being held."
          }
        >
          {broken.problem} {linkTo(broken.workspace)}
        </Strip>
      )}
    </>
  );
}
