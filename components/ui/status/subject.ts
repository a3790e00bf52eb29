import { Check, type LucideIcon, Rocket, Trash2, Undo2, Unlink } from "lucide-react";
import { createContext, useContext } from "react";
import { type Params, urls } from "@/components/shell/navigation/urls";
import { count } from "../text/format";

/** What a decision is called, where that is not the usual. */
export interface DecisionWords {
  /** On its button, for so many items. */
  label: (amount: number) => string;
  /** Once it is made. */
  done: string;
  effect: string;
  icon: LucideIcon;
  /** In its dialog. `what` names the items. */
  describe: (what: string) => string;
}

/** Deletions, upgrades and reviews share their pages, and differ in these words. */
export interface PageSubject {
  noun: string;
  url: (id: string) => string;
  listUrl: (params?: Params) => string;
  notHeld: string;
  /** Why it is no longer pending. */
  ended: string;
  block: Partial<DecisionWords>;
  approve: Partial<DecisionWords>;
  keep?: Partial<DecisionWords>;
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

/** A DELETE that the gate refused, of a GitRepo, a namespace or the like. */
export const REQUEST: PageSubject = {
  ...DELETION,
  block: { effect: "Nothing is deleted. The gate goes on refusing it." },
};

export const CLUSTER: PageSubject = {
  ...REQUEST,
  keep: {
    label: (amount) =>
      amount > 1 ? `Detach ${amount} clusters, and leave them running` : "Detach, and leave it running",
    done: "Detach chosen",
    effect: "Fleet stops managing the cluster, and its releases stay.",
    icon: Unlink,
    describe: (what) =>
      `This detaches ${what}. Each release there is deployed once more, with keepResources, and then the Cluster is deleted. The objects stay, and will no longer be updated or repaired. Fleet's agent stays on the cluster too, until you remove it.`,
  },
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

export const REVIEW: PageSubject = {
  ...UPGRADE,
  noun: "change",
  url: urls.review,
  listUrl: urls.reviews,
  block: {
    label: (amount) => (amount > 1 ? `Withdraw approval of ${count(amount, "change")}` : "Withdraw approval"),
    done: "Approval withdrawn",
    effect: "After the merge, it needs a new decision. A change that has already matched the approval is blocked.",
    icon: Undo2,
  },
  approve: {
    label: (amount) => (amount > 0 ? `Approve ${count(amount, "change")} ahead` : "Approve ahead"),
    done: "Approved ahead",
    effect: "Nothing changes until the merge. The gate then lets this plan through, once.",
    icon: Check,
    describe: (what) => `This approves ahead what the merge does to ${what}. Nothing changes until the merge.`,
  },
};

export const SubjectContext = createContext(DELETION);
export const useSubject = () => useContext(SubjectContext);
