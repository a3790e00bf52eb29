import { CircleHelp, DatabaseZap, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { hasStatus } from "@/components/shell/api/request";
import { Button } from "@/components/ui/button";
import { Callout } from "@/components/ui/callout";
import { CappedList } from "@/components/ui/capped-list";
import { Loading } from "@/components/ui/list/loading";
import { sentence } from "@/components/ui/text/format";
import { unique } from "@/lib/base/collections";
import type { usePreview } from "./queries";

/** Any other failure is the preview's own, and says nothing about the policy. */
export const isWrongPolicy = (error: unknown) => hasStatus(error, 400) || hasStatus(error, 413);

export const Lines = ({ lines, most, className }: { lines: string[]; most?: number; className?: string }) => (
  <CappedList values={unique(lines)} most={most} className={`space-y-1 wrap-anywhere ${className ?? ""}`}>
    {(line) => <li key={line}>{line}</li>}
  </CappedList>
);

export function Warnings({ warnings, exposed }: { warnings: string[]; exposed: string[] }) {
  return (
    <>
      {warnings.length > 0 && (
        <Callout role="status" tone="warning" icon={TriangleAlert}>
          <Lines lines={warnings} />
        </Callout>
      )}
      {exposed.length > 0 && (
        <Callout role="status" tone="danger" icon={DatabaseZap} title="Data that it exposes">
          <Lines lines={exposed} />
        </Callout>
      )}
    </>
  );
}

interface Props<Preview> {
  query: ReturnType<typeof usePreview<Preview>>;
  children: (preview: Preview) => ReactNode;
}

export function PreviewResult<Preview>({ query: { data, error, refetch }, children }: Props<Preview>) {
  if (!error) return data ? children(data) : <Loading what="the preview" />;
  return isWrongPolicy(error) ? (
    <Callout role="alert" tone="danger" icon={TriangleAlert} title="This policy cannot be used">
      <p>{error.message}</p>
    </Callout>
  ) : (
    <Callout role="alert" tone="unknown" icon={CircleHelp} title="There is no preview">
      <p>{sentence(error.message)} That does not mean that the policy is wrong.</p>
      <Button onClick={() => refetch()}>Try again</Button>
    </Callout>
  );
}
