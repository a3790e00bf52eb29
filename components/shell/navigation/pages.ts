import { urls } from "./urls";

export interface NavPage {
  label: string;
  href: string;
  about: string;
  /** Its further tabs, which Ctrl-K also finds. */
  tabs?: { label: string; href: string }[];
}

export interface NavGroup {
  label: string;
  pages: NavPage[];
}

export const NAVIGATION: (NavPage | NavGroup)[] = [
  { label: "Overview", href: urls.overview, about: "What needs you now" },
  { label: "Inbox", href: urls.inbox(), about: "All that waits for a decision" },
  {
    label: "Fleet",
    pages: [
      { label: "What runs where", href: urls.matrix(), about: "Chart and image versions on each cluster" },
      { label: "Bundles", href: urls.bundles(), about: "What Fleet deploys" },
      { label: "Clusters", href: urls.clusters(), about: "Where it deploys, and what Holdfast can read" },
      { label: "Deployments", href: urls.deployments(), about: "Each bundle on each cluster, and its state" },
      { label: "Releases", href: urls.releases(), about: "Helm releases, with their values and hooks" },
    ],
  },
  {
    label: "Changes",
    pages: [
      { label: "Deletions", href: urls.deletions(), about: "What is about to be uninstalled" },
      {
        label: "Upgrades",
        href: urls.upgrades(),
        about: "New versions that have not rolled out",
        tabs: [
          { label: "Fleet and Rancher upgrades", href: urls.versions() },
          { label: "What if", href: urls.whatIf },
        ],
      },
      { label: "Reviews", href: urls.reviews(), about: "What merging a pull request would do" },
      { label: "Recovery", href: urls.recovery(), about: "Undo a deletion" },
      {
        label: "History",
        href: urls.history(),
        about: "Past decisions, and the audit log",
        tabs: [
          { label: "Audit log", href: urls.audit() },
          { label: "Trial", href: urls.trial },
        ],
      },
    ],
  },
  {
    label: "Drift",
    href: urls.drift(),
    about: "What differs from git",
    tabs: [
      { label: "Fleet's false alarms", href: urls.falseAlarms() },
      { label: "Accepted drift", href: urls.acceptedDrift() },
      { label: "Ignore rules", href: urls.ignoreRules() },
    ],
  },
  {
    label: "Safety",
    pages: [
      { label: "Policy", href: urls.policy(), about: "What the gate holds, and freezes" },
      {
        label: "Guard",
        href: urls.guard(),
        about: "What is protected on each cluster",
        tabs: [
          { label: "CRDs", href: urls.crds() },
          { label: "Guard policy", href: urls.guardPolicy() },
          { label: "Unfinished uninstalls", href: urls.unfinished() },
        ],
      },
    ],
  },
];

export const pagesOf = (entry: NavPage | NavGroup) => ("pages" in entry ? entry.pages : [entry]);

/** Whether the page at `path` is this one, or lies below it. */
export const isAt = ({ href }: NavPage, path: string) => href === `/${path.split("/")[1]}`;
