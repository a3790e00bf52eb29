import { Ban } from "lucide-react";
import { urls } from "@/components/shell/navigation/urls";
import { Callout } from "@/components/ui/callout";
import { Link } from "@/components/ui/link";
import { formatNumber, sentence } from "@/components/ui/text/format";
import type { DeletionDetail } from "@/lib/server/views/fleet";
import { isRequest } from "../decision/coverage";
import { EarlierDecisions } from "../decision/earlier-decisions";

export function Remedy({ deletion: { remedy, items } }: { deletion: DeletionDetail }) {
  const blocked = items.filter(({ state }) => state === "blocked");
  const isGuarded = items.some(({ guarded }) => guarded);
  const isUninstall = isGuarded && items.some(({ plans }) => plans[0]?.release);
  const text = (
    <>
      {sentence(remedy)}{" "}
      {isUninstall && (
        <Link className="link" href={urls.unfinished({ q: items[0]?.title })}>
          See the steps
        </Link>
      )}
    </>
  );
  if (blocked.length === 0) {
    return (
      <p className="max-w-3xl text-muted wrap-anywhere">
        <span className="font-medium text-ink">If this is not intended:</span> {text}
      </p>
    );
  }
  const title =
    blocked.length < items.length
      ? `${formatNumber(blocked.length)} of ${formatNumber(items.length)} blocked`
      : "Blocked";
  return (
    <div className="pt-2">
      <Callout tone="info" icon={Ban} title={`${title}. It stays held until you end its cause`}>
        <p className="pb-1 text-[0.9375rem] font-medium">{text}</p>
        {!isGuarded && !blocked.every(isRequest) && (
          <p>A held deployment is paused, so Fleet does not correct its drift.</p>
        )}
        <EarlierDecisions items={blocked} />
      </Callout>
    </div>
  );
}
