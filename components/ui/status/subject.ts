import { type LucideIcon, Rocket, Trash2 } from "lucide-react";
import { createContext, useContext } from "react";
import { type Params, urls } from "@/components/shell/navigation/urls";

/** Deletions and upgrades share their pages, and differ in these words. */
export interface PageSubject {
  noun: string;
  url: (id: string) => string;
  listUrl: (params?: Params) => string;
  notHeld: string;
  /** Why it is no longer pending. */
  ended: string;
  block: { effect: string };
  approve: { effect: string; icon: LucideIcon; describe: (what: string) => string };
}

export const DELETION: PageSubject = {
  noun: "deletion",
  url: urls.deletion,
  listUrl: urls.deletions,
  notHeld: "Not held: the agent can uninstall at any moment",
  ended:
    "Holdfast finds no decision on this deletion. Either it ended without one, or Holdfast can no longer read its cluster or guard.",
  block: { effect: "Nothing is deleted. A held deployment is paused, so its drift is not corrected." },
  approve: {
    effect: "Holdfast completes the deletion.",
    icon: Trash2,
    describe: (what) => `This deletes ${what}.`,
  },
};

export const GUARDED: PageSubject = {
  ...DELETION,
  block: { effect: "Nothing is deleted. The guard goes on refusing it." },
  approve: { ...DELETION.approve, effect: "The guard lets it through, and Holdfast completes it." },
};

export const UPGRADE: PageSubject = {
  noun: "upgrade",
  url: urls.upgrade,
  listUrl: urls.upgrades,
  notHeld: "Not held: it rolls out when its pause or wait ends",
  ended: "No decision on it is stored. It was rolled out, reverted, or replaced by a newer version.",
  block: { effect: "The present version stays. A held deployment is paused, so its drift is not corrected." },
  approve: {
    effect: "Fleet rolls out the new version.",
    icon: Rocket,
    describe: (what) => `This rolls out the new version of ${what}. A rollback does not bring back lost data.`,
  },
};

export const INSTALL: PageSubject = {
  ...UPGRADE,
  noun: "install",
  block: { effect: "Nothing is installed." },
  approve: { effect: "Fleet installs it.", icon: Rocket, describe: (what) => `This installs ${what}.` },
};

export const SubjectContext = createContext(DELETION);
export const useSubject = () => useContext(SubjectContext);
