import { useState } from "react";
import { useStatus } from "@/components/shell/api/queries";
import { Panel } from "@/components/ui/panel";
import { REVIEW, useSubject } from "@/components/ui/status/subject";
import { clusterName, formatNumber } from "@/components/ui/text/format";
import { groupBy } from "@/lib/base/collections";
import type { DecisionRequest, DeletionItem, Verdict } from "@/lib/server/views/fleet";
import { Picker } from "../selection/picker";
import type { Selection } from "../selection/use-selection";
import { ActionButton } from "./action-button";
import { asSeenBy, tallyText } from "./approvals";
import { BlockForm } from "./block-form";
import { Countdown } from "./countdown";
import { coverageOf, isOffered, nameItems } from "./coverage";
import { DecisionDialog } from "./decision-dialog";
import { RescueCommands } from "./rescue-commands";
import { recordedText } from "./wording";

type DialogVerdict = Exclude<Verdict, "block">;

function Tallies({ items }: { items: DeletionItem[] }) {
  return [...groupBy(items, tallyText)].map(
    ([tally, group]) =>
      tally && (
        <p key={tally} className="wrap-anywhere">
          <strong className="font-semibold">{tally}</strong> <span className="text-muted">for {nameItems(group)}</span>
        </p>
      ),
  );
}

export function DecisionPanel({ all, selection }: { all: DeletionItem[]; selection: Selection }) {
  const [asking, setAsking] = useState<DialogVerdict>();
  const [recorded, setRecorded] = useState("");
  const subject = useSubject();
  const user = useStatus().data?.user;
  const items = selection.items.map((item) => asSeenBy(user, item));
  const offers = (verdict: Verdict) => isOffered(items.length > 0 ? items : all, verdict);
  const hasChoice = all.length > 1 || items.length === 0;
  const notHeld = all.some(({ state }) => state === "not-held");
  const acknowledge = ({ verdict, items }: DecisionRequest) =>
    setRecorded(recordedText(verdict, items.length, subject));
  const isReview = subject === REVIEW;
  const block = offers("block") && <BlockForm selected={items} onStart={() => setRecorded("")} onDone={acknowledge} />;
  const opener = (verdict: DialogVerdict) =>
    offers(verdict) && (
      <ActionButton
        action={verdict}
        variant={isReview || (verdict === "rescue" && notHeld) ? "primary" : "secondary"}
        coverage={coverageOf(items, verdict)}
        onClick={() => {
          setRecorded("");
          setAsking(verdict);
        }}
      />
    );

  return (
    <Panel title="Decide" aside={hasChoice && `${formatNumber(items.length)} of ${formatNumber(all.length)} selected`}>
      <div hidden={!hasChoice} className="space-y-3 border-b px-4 py-3">
        <Picker legend="Clusters" axis={selection.byCluster} nameOf={clusterName} />
        <Picker legend="Releases" axis={selection.byRelease} />
        <div role="status" className="text-xs wrap-anywhere empty:hidden">
          {selection.joined.length > 0 && `Came later, and not selected: ${nameItems(selection.joined)}. `}
          {selection.spared.length > 0 && `Blocked, and not selected: ${nameItems(selection.spared)}. `}
          {selection.joined.length + selection.spared.length > 0 && (
            <button type="button" className="link" onClick={selection.selectAll}>
              Select all {formatNumber(all.length)}
            </button>
          )}
        </div>
      </div>
      <div className="flex flex-col gap-3 p-4">
        <Countdown items={all} />
        {!isReview && block}
        {opener("keep")}
        {opener("approve")}
        <Tallies items={items} />
        {isReview && block}
        {opener("break-freeze")}
        {opener("rescue")}
        <RescueCommands items={items} />
        {opener("record-rescue")}
        {all.every(({ actions }) => actions.length === 0) && (
          <p className="text-muted">
            {notHeld ? "The gate does not hold this, so it cannot be decided here." : "This needs no decision."}
          </p>
        )}
        <p role="status" className="font-medium empty:sr-only">
          {recorded}
        </p>
      </div>
      {asking && (
        <DecisionDialog
          action={asking}
          selected={items}
          onClose={() => setAsking(undefined)}
          onDone={(decided) => {
            acknowledge(decided);
            setAsking(undefined);
          }}
        />
      )}
    </Panel>
  );
}
