import { type Fleet, LOCAL_CLUSTER } from "@/lib/fleet/fleet";
import { CONTENTS } from "@/lib/fleet/types";
import { type Part, partOf } from "@/lib/fleet/workspaces";
import { addressText, idOf } from "@/lib/kube/object";
import { type ClusterAccess, type Source, unreachable } from "./source";

const WHOLE_MANAGEMENT =
  "The management cluster holds every workspace, so only someone who may view them all reads it whole";
const ENTANGLED =
  "A BundleNamespaceMapping joins this workspace to others that you may not see. What follows there, or from there, is unknown.";

/** A source that has only these workspaces, so that nothing built on it can tell of another. */
export function limitedSource(whole: Source, workspaces: readonly string[]): Source {
  let memo: { of: Fleet; part: Part } | undefined;
  function part() {
    const fleet = whole.fleet();
    if (memo?.of !== fleet) memo = { of: fleet, part: partOf(fleet, workspaces) };
    return memo.part;
  }
  const covers = (namespace: string | undefined) => part().namespaces.has(namespace);

  function cluster(id: string): ClusterAccess {
    if (!id.includes("/") || !covers(id.split("/")[0])) return unreachable("none", WHOLE_MANAGEMENT);
    const access = whole.cluster(id);
    if (id !== LOCAL_CLUSTER) return access;
    // A spread would lose what is a getter or a method there.
    const { route, state, problem, lostAt, installed, revision, saved } = access;
    const read = async () => ({ unread: WHOLE_MANAGEMENT });
    return { route, state, problem, lostAt, installed, revision, saved, read, reader: access.reader?.bind(access) };
  }

  return {
    now: () => whole.now(),
    fleet: () => part().fleet,
    // What has no namespace is Holdfast's own, and whoever shows it must ask whose it is.
    all: (type) => whole.all(type).filter(({ metadata }) => !metadata.namespace || covers(metadata.namespace)),
    async find(type, address) {
      const isGuest = part().guests.some((bundle) => idOf(bundle) === addressText(address));
      const isOpen = type.kind === CONTENTS.kind || covers(address.namespace) || isGuest;
      return isOpen ? whole.find(type, address) : undefined;
    },
    problemWith: (type) => whole.problemWith(type),
    cluster,
    sync: () => whole.sync(),
    connected: () => whole.connected(),
    subscribe: (listener) => whole.subscribe(listener),
    close: () => {},
    limits: { covers, blindSpots: () => (part().isEntangled ? [ENTANGLED] : []) },
  };
}
