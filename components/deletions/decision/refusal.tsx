import { CloudOff, RefreshCw, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { hasStatus } from "@/components/shell/api/request";
import { Callout } from "@/components/ui/callout";
import { sentence } from "@/components/ui/text/format";
import type { Sending } from "./use-decision";

const DOUBTS = {
  unknown: "It is not known whether your decision counts",
  "not-stored": "Your decision has not been stored so far",
};

interface Props {
  sending: Sending;
  /** What the admin saw is no longer what is pending. */
  isOutdated?: boolean;
  /** Offers to look again. */
  children?: ReactNode;
}

/** Why a decision has not been made, if there is a reason. */
export function Refusal({ sending: { error, doubt }, isOutdated, children }: Props) {
  // The change may be this very decision, so a lost answer is never put down to someone else.
  if (error && doubt) {
    return (
      <Callout role="alert" tone="warning" icon={CloudOff} title={DOUBTS[doubt]}>
        <p>{sentence(error.message)} This page keeps checking, and does not send it again by itself.</p>
        {isOutdated && children}
      </Callout>
    );
  }
  // A rescue can fail after it was recorded, and that record is then the change.
  if (error && !hasStatus(error, 409)) {
    return (
      <Callout role="alert" tone="danger" icon={TriangleAlert} title="The decision failed">
        <p>{error.message}</p>
        {isOutdated && children}
      </Callout>
    );
  }
  return (
    (error || isOutdated) && (
      <Callout role="alert" tone="warning" icon={RefreshCw} title="This changed while you were looking">
        <p>{error?.message ?? "The plan changed, or someone else decided. Review it again before you decide."}</p>
        {children}
      </Callout>
    )
  );
}
