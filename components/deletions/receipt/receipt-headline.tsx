import { urls } from "@/components/shell/navigation/urls";
import { Link } from "@/components/ui/link";
import { ClusterLinks } from "@/components/ui/name-links";
import { StateBadges } from "@/components/ui/status/state-badges";
import { useSubject } from "@/components/ui/status/subject";
import { listSome, sentence } from "@/components/ui/text/format";
import type { Receipt } from "@/lib/server/views/receipts";
import { RECEIPT_LOOKS } from "./looks";

/** Heads the page once nothing of its cause is pending. */
export function ReceiptHeadline({ receipt }: { receipt: Receipt }) {
  const { states, releases, releaseCount, clusters, clusterCount, cause } = receipt;
  const { noun, listUrl } = useSubject();
  return (
    <div className="space-y-1.5 wrap-anywhere">
      <div role="status" aria-label="Outcome" className="flex flex-wrap gap-2">
        <StateBadges counts={states} looks={RECEIPT_LOOKS} />
      </div>
      <h1 className="text-2xl font-semibold tracking-tight sm:text-3xl">
        What became of {listSome(releases, 3, releaseCount)}
      </h1>
      <p className="text-[0.9375rem]">
        On{" "}
        <span className="font-medium">
          <ClusterLinks names={clusters} most={5} total={clusterCount} />
        </span>
        .
      </p>
      {cause && <p className="max-w-3xl text-muted">{sentence(cause)}</p>}
      <p className="flex flex-wrap gap-x-4">
        <Link className="link" href={urls.history({ q: releases[0] })}>
          See what happened in the history
        </Link>
        <Link className="link" href={urls.recovery({ q: releases[0] })}>
          Look for its recovery point
        </Link>
        <Link className="link" href={urls.audit({ q: releases[0] })}>
          See the plans in the audit log
        </Link>
        <Link className="link" href={listUrl()}>
          Pending {noun}s
        </Link>
      </p>
    </div>
  );
}
