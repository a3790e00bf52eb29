import { RANCHER_THEN } from "./before";

export const BEFORE_LINK = `See the warning before the upgrade, on a recording of Rancher ${RANCHER_THEN}`;

/** Printed at the start. It has no URL, so that a script finds only the dashboard's in the output. */
export const TOUR = `What to look at:
  Overview            The upgrade that would delete Longhorn, held.
  Upgrades            reports 2.0.0 drops a volume claim, and is held. Open it for the diffs.
                      postgres 3.0.0 would start PostgreSQL 16 on the data of 15. It is held, with the fix.
                      proxy 3.2.0 crashes in the first wave, so the second is halted. Stop it, or promote it.
                      banners is harmless, and waits for a freeze. Break the freeze, or end it under Policy.
  Reviews             A pull request that would delete newsletter. Approve it ahead.
  Recovery            notes was deleted by mistake. Restore it on its old volume.
  History             status-page 0.8.1 was harmless, and rolled out by itself. See what was checked.
  Upgrades > What if  Change the label region of prod-1, or try deleting the GitRepo services.
  The link on top     Rancher ${RANCHER_THEN}, before the incident. Pick v2.6.7, then v2.6.8.
  What runs where     edge-1 is behind on proxy, and prod-2 on queue. Each cell says why.
  Bundles             network-proxy has a pod that crashes. messaging-queue failed on prod-2, with Helm's error.
  Drift               What was changed by hand, and by which program.
  Guard               prod-1 and prod-2 have one. Start the demo with --write-kubeconfig F, and try:
                      kubectl --kubeconfig F --context prod-1 delete crd certificates.cert-manager.io`;
