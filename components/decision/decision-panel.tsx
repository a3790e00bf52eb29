import { useState } from "react";
import { useStatus } from "@/components/api/queries";
import { Picker } from "@/components/selection/picker";
import type { Selection } from "@/components/selection/use-selection";
import { useSubject } from "@/components/status/subject";
import { Panel } from "@/components/ui/panel";
import { clusterName, formatNumber } from "@/components/util/format";
import { groupBy } from "@/lib/collections";
import type { DeletionItem, Verdict } from "@/lib/dashboard/views";
import { ActionButton } from "./action-button";
import { asSeenBy, tallyText } from "./approvals";
import { BlockForm } from "./block-form";
import { coverageOf, isOffered, nameItems } from "./coverage";
import { DecisionDialog } from "./decision-dialog";
import { RescueCommands } from "./rescue-commands";
import { actionLabel } from "./wording";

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
  const [receipt, setReceipt] = useState("");
  const subject = useSubject();
  const user = useStatus().data?.user;
  const items = selection.items.map((item) => asSeenBy(user, item));
  const offers = (verdict: Verdict) => isOffered(items.length > 0 ? items : all, verdict);
  const notHeld = all.some(({ state }) => state === "not-held");
  const acknowledge = (verdict: Verdict, decided: DeletionItem[]) =>
    setReceipt(`Recorded: ${actionLabel(verdict, decided, subject).toLowerCase()}.`);
  const opener = (verdict: DialogVerdict) =>
    offers(verdict) && (
      <ActionButton
        verdict={verdict}
        variant={verdict === "rescue" && notHeld ? "primary" : "secondary"}
        coverage={coverageOf(items, verdict)}
        onClick={() => {
          setReceipt("");
          setAsking(verdict);
        }}
      />
    );

  return (
    <Panel
      title="Decide"
      aside={all.length > 1 && `${formatNumber(items.length)} of ${formatNumber(all.length)} selected`}
    >
      <div hidden={all.length === 1} className="space-y-3 border-b px-4 py-3">
        <Picker legend="Clusters" axis={selection.byCluster} nameOf={clusterName} />
        <Picker legend="Releases" axis={selection.byRelease} />
      </div>
      <div className="flex flex-col gap-3 p-4">
        {offers("block") && (
          <BlockForm
            selected={items}
            onStart={() => setReceipt("")}
            onDone={(decided) => acknowledge("block", decided)}
          />
        )}
        {opener("keep")}
        {opener("approve")}
        <Tallies items={items} />
        {opener("rescue")}
        <RescueCommands items={items} />
        {all.every(({ actions }) => actions.length === 0) && (
          <p className="text-muted">
            {notHeld ? "The gate does not hold this, so it cannot be decided here." : "This needs no decision."}
          </p>
        )}
        <p role="status" className="font-medium empty:sr-only">
          {receipt}
        </p>
      </div>
      {asking && (
        <DecisionDialog
          verdict={asking}
          selected={items}
          onClose={() => setAsking(undefined)}
          onDone={(decided) => {
            acknowledge(asking, decided);
            setAsking(undefined);
            // What was selected is about to leave the page, which would then be empty.
            selection.reset();
          }}
        />
      )}
    </Panel>
  );
}
