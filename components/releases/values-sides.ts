import { clusterName } from "@/components/ui/text/format";
import type { ReleaseDetail, ValuesRequest } from "@/lib/server/views/releases";

export const AGAINST = [
  { value: "revision" as const, label: "Revision" },
  { value: "cluster" as const, label: "Cluster" },
  { value: "file" as const, label: "File" },
  { value: "defaults" as const, label: "Chart defaults" },
];

interface Choices {
  revision: number;
  from?: number;
  peer?: string;
  text?: string;
}

type Side = { request: ValuesRequest; names: [string, string] } | { request?: undefined; lack?: string };

/** The cluster alone, unless the release has another name or namespace there. */
export function peerName(release: ReleaseDetail, id: string) {
  const peer = release.peers.find((one) => one.id === id);
  if (!peer) return id;
  const isAlike = peer.namespace === release.namespace && peer.name === release.name;
  return clusterName(peer.cluster) + (isAlike ? "" : `: ${peer.namespace}/${peer.name}`);
}

/** What to ask the server and what to call the two sides, or else what is lacking. */
export function sideOf(
  against: (typeof AGAINST)[number]["value"],
  release: ReleaseDetail,
  { revision, from, peer, text }: Choices,
): Side {
  const right = { id: release.id, revision };
  const name = `Revision ${revision}`;
  switch (against) {
    case "revision":
      if (!from) return { lack: "No earlier revision is stored" };
      return { request: { left: { id: release.id, revision: from }, right }, names: [`Revision ${from}`, name] };
    case "cluster":
      if (!peer) return { lack: "No other cluster that can be read has this release" };
      return { request: { left: { id: peer }, right }, names: [peerName(release, peer), clusterName(release.cluster)] };
    case "file":
      return text === undefined ? {} : { request: { left: { text }, right }, names: ["File", name] };
    case "defaults":
      return { request: { right }, names: ["Default", name] };
  }
}
