import { PassThrough } from "node:stream";
import { apiRoot } from "@/lib/kube/client";
import { KubeError } from "@/lib/kube/errors";
import { addressText, idOf } from "@/lib/kube/object";

const WITHOUT_STATUS = ["ConfigMap", "Secret", "ServiceAccount"];
const BUILT_IN = [
  ...[...WITHOUT_STATUS, "Service"].map((kind) => ({ apiVersion: "v1", kind })),
  { apiVersion: "apps/v1", kind: "Deployment" },
  { apiVersion: "autoscaling/v2", kind: "HorizontalPodAutoscaler" },
];

function hasLabels({ metadata: { labels = {} } }, selector = "") {
  const [, key, values] = selector.match(/^(\S+) in \((.*)\)$/) ?? [];
  if (key) return values.split(",").includes(labels[key]);
  return selector.split(",").every((term) => {
    const [name, value] = term.split("=");
    if (name.startsWith("!")) return !(name.slice(1) in labels);
    return !term || (value ? labels[name] === value : name in labels);
  });
}

function isSelected(object, type, { namespace, labelSelector, fieldSelector = "" }) {
  const [, field, negation, value] = fieldSelector.match(/^(.+?)(!?)=(.*)$/) ?? [];
  return (
    object?.kind === type.kind &&
    (!namespace || object.metadata.namespace === namespace) &&
    hasLabels(object, labelSelector) &&
    (!field || ((field === "type" ? object.type : object.metadata.name) === value) === !negation)
  );
}

/** A `KubeClient` over objects in memory, whose watches a test can refuse, silence and expire. */
export function apiServerWith(initial) {
  const objects = new Map();
  const history = [];
  const watches = new Set();
  const keyOf = (object) => `${object.kind} ${idOf(object)}`;
  const shown = (object, { metadataOnly }) => (metadataOnly ? { metadata: object.metadata } : object);
  const customKinds = () =>
    [...objects.values()]
      .filter(({ kind }) => kind === "CustomResourceDefinition")
      .map(({ spec }) => ({ apiVersion: `${spec.group}/v1`, kind: spec.names.kind }));

  function tell({ type, options, events, isSilent }, { before, after }) {
    const [was, is] = [before, after].map((object) => isSelected(object, type, options));
    if (!isSilent && (was || is))
      events.write({ type: is ? "MODIFIED" : "DELETED", object: shown(after ?? before, options) });
  }

  function record(before, after) {
    history.push({ before, after });
    for (const watch of watches) tell(watch, { before, after });
  }

  function admit(verb, type, name = "") {
    server.requests.push(`${verb} ${type.kind} ${name}`.trim());
    const status = server.refuses?.(verb, type.kind);
    if (status) throw new KubeError(status, `Cannot ${verb} ${type.plural}`);
    if (type.apiVersion.includes("example") && !customKinds().length) throw new KubeError(404, "No such resource");
  }

  const server = {
    requests: [],
    /** Gives the status with which to fail a request. */
    refuses: undefined,
    /** Called once the answer to a list is settled, and before it is sent. */
    afterList: undefined,
    watches,
    put(object) {
      const before = objects.get(keyOf(object));
      const isSameSpec = JSON.stringify(before?.spec) === JSON.stringify(object.spec);
      const generation = (before?.metadata.generation ?? 0) + (isSameSpec ? 0 : 1);
      const after = {
        ...object,
        metadata: { ...object.metadata, generation, resourceVersion: `${history.length + 1}` },
      };
      objects.set(keyOf(object), after);
      record(before, after);
    },
    remove(object) {
      const before = objects.get(keyOf(object));
      objects.delete(keyOf(object));
      record(before, undefined);
    },
    /** The watches that are open lose all further events. */
    silence() {
      for (const watch of watches) watch.isSilent = true;
    },
    /** Ends the watches of a kind with this status. */
    fail(kind, status) {
      for (const { type, events } of watches)
        if (type.kind === kind) events.destroy(new KubeError(status, `The watch on ${type.plural} was cut off`));
    },
    client: {
      async call({ path }) {
        const kinds = [...BUILT_IN, ...customKinds()].filter(({ apiVersion }) => apiRoot(apiVersion) === path);
        if (!kinds.length) throw new KubeError(404, "No such path");
        const resources = kinds.flatMap(({ kind }) =>
          ["", ...(WITHOUT_STATUS.includes(kind) ? [] : ["/status"])].map((subresource) => ({
            name: `${kind.toLowerCase()}s${subresource}`,
            kind,
            namespaced: true,
          })),
        );
        return { resources };
      },
      async find(type, address) {
        admit("get", type, address.name);
        return objects.get(`${type.kind} ${addressText(address)}`);
      },
      async *pages(type, options) {
        admit("list", type);
        const selected = [...objects.values()].filter((object) => isSelected(object, type, options));
        const page = { items: selected.map((object) => shown(object, options)), resourceVersion: `${history.length}` };
        server.afterList?.(type.kind);
        yield { ...page, isLast: true };
      },
      async watch(type, options, from, signal) {
        signal.throwIfAborted();
        admit("watch", type);
        const events = new PassThrough({ objectMode: true });
        const watch = { type, options, events };
        for (const change of history.slice(Number(from))) tell(watch, change);
        watches.add(watch);
        events.on("close", () => watches.delete(watch));
        signal.addEventListener("abort", () => events.destroy());
        return events;
      },
    },
  };
  for (const object of initial) server.put(object);
  return server;
}
