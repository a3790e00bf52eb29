import type { ReactNode } from "react";
import { urls } from "@/components/shell/navigation/urls";
import { Page } from "@/components/ui/page";
import { Tabs } from "@/components/ui/tabs";

const TABS = [
  { label: "Bundles", href: urls.upgrades() },
  { label: "Fleet and Rancher", href: urls.versions() },
  { label: "What if", href: urls.whatIf },
];

export function UpgradesFrame({ lead, children }: { lead: string; children: ReactNode }) {
  return (
    <Page title="Upgrades" lead={lead}>
      <Tabs label="Kinds of upgrade" tabs={TABS} />
      {children}
    </Page>
  );
}
