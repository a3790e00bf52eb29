import type { ReactNode } from "react";
import { urls } from "@/components/shell/navigation/urls";
import { Page } from "@/components/ui/page";
import { Tabs } from "@/components/ui/tabs";

const TABS = [
  { label: "Recent", href: urls.history() },
  { label: "Audit log", href: urls.audit() },
  { label: "Trial", href: urls.trial },
];

export function HistoryFrame({ lead, children }: { lead: string; children: ReactNode }) {
  return (
    <Page title="History" lead={lead}>
      <Tabs label="Pages of the history" tabs={TABS} />
      {children}
    </Page>
  );
}
