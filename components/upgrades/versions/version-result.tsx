import { CloudOff, Download, TriangleAlert } from "lucide-react";
import { hasStatus } from "@/components/shell/api/request";
import { markdownUrl, useVersionReport, type VersionChoice } from "@/components/shell/api/upgrade-queries";
import { buttonClass } from "@/components/ui/button";
import { Callout } from "@/components/ui/callout";
import { Facts } from "@/components/ui/facts";
import { Failed } from "@/components/ui/list/failed";
import { Loading } from "@/components/ui/list/loading";
import type { Move } from "@/lib/server/views/upgrades";
import { Verdict } from "../forecast/verdict";
import { Cleared, Findings } from "./findings";
import { Protection } from "./protection";

const WHAT = "the report";

const describe = (move?: Move) => move && `${move.from ?? "unknown"} → ${move.to ?? "unknown"}`;

export function VersionResult({ target }: { target: VersionChoice }) {
  const { data: report, error, refetch } = useVersionReport(target);
  if (error && hasStatus(error, 400)) {
    return (
      <Callout role="alert" tone="danger" icon={TriangleAlert} title="This version cannot be checked">
        <p>{error.message}</p>
      </Callout>
    );
  }
  if (!report)
    return error ? <Failed what={WHAT} message={error.message} onRetry={refetch} /> : <Loading what={WHAT} />;
  const exportLink = (
    <a download href={markdownUrl(target)} className={buttonClass("secondary")}>
      <Download /> Export as Markdown
    </a>
  );
  return (
    <>
      {error && (
        <Callout role="alert" tone="warning" icon={CloudOff} title="Stale: this report could not be refreshed">
          <p>{error.message}</p>
        </Callout>
      )}
      <Verdict report={report} action={exportLink}>
        <Facts facts={{ Rancher: describe(report.rancher), Fleet: describe(report.fleet) }} />
      </Verdict>
      <Findings findings={report.findings} />
      <Cleared cleared={report.cleared} />
      <Protection unprotected={report.unprotected} complete={report.unread.length === 0} />
    </>
  );
}
