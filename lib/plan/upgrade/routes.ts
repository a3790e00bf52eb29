import { someOf, unique } from "@/lib/base/collections";
import type { KubeObject } from "@/lib/kube/object";
import { kindKey } from "@/lib/kube/object-keys";
import { described } from "../object-outcomes";
import { fieldsAt, textIn, textsIn, wholeOf } from "../references/fields";
import { isRouteKind } from "../references/of-traffic";
import type { CheckContext, UpgradeCheck, UpgradeFinding } from "./check";

/** Is each address that the release answered at still answered? */

interface Address {
  host: string;
  path: string;
}

const HOST_FIELDS = ["spec.hostnames[]", "spec.hosts[]", "spec.host", "spec.virtualhost.fqdn"];
const ANY_HOST = "*";

/** `/app`, `/app/*` and `/app(/|$)(.*)` are the same to a client. */
const prefixOf = (path = "/") => path.replace(/[(*$].*|\.\*.*/, "").replace(/\/$/, "");

function addressesOf(route: KubeObject): Address[] {
  const whole = wholeOf(route);
  if (route.kind === "Ingress") {
    return fieldsAt(whole, "spec.rules[]").flatMap((rule) =>
      fieldsAt(rule, "http.paths[]").map((it) => ({
        host: textIn(rule, "host") ?? ANY_HOST,
        path: prefixOf(textIn(it, "path")),
      })),
    );
  }
  const matched = textsIn(whole, "spec.routes[].match").flatMap((rule) =>
    [...rule.matchAll(/Host\(`([^`]+)`/g)].map(([, host = ""]) => host),
  );
  const paths = textsIn(whole, "spec.rules[].matches[].path.value").map(prefixOf);
  return [...HOST_FIELDS.flatMap((field) => textsIn(whole, field)), ...matched].flatMap((host) =>
    (paths.length ? paths : [""]).map((path) => ({ host, path })),
  );
}

const serves = (offered: Address, { host, path }: Address) =>
  [ANY_HOST, host, host.replace(/^[^.]+/, "*")].includes(offered.host) && `${path}/`.startsWith(`${offered.path}/`);

const isRoute = (object: KubeObject) => isRouteKind(kindKey(object));

function lostAddresses({ pairs }: CheckContext, route: KubeObject) {
  const offered = pairs.flatMap(({ after, doubt }) => (after && !doubt && isRoute(after) ? addressesOf(after) : []));
  return addressesOf(route).filter((address) => !offered.some((it) => serves(it, address)));
}

const classOf = (route: KubeObject) =>
  textIn(wholeOf(route), "spec.ingressClassName") ?? route.metadata.annotations?.["kubernetes.io/ingress.class"];

/** Whether another route of the same kind and class takes over all that a dropped one answered. */
export const isRouteReplaced = (context: CheckContext, route: KubeObject) =>
  isRoute(route) &&
  addressesOf(route).length > 0 &&
  !lostAddresses(context, route).length &&
  context.pairs.some(({ after }) => after?.kind === route.kind && classOf(after) === classOf(route));

function changedClass(before: KubeObject, after: KubeObject): UpgradeFinding[] {
  const [from, to] = [before, after].map(classOf);
  if (!from || from === to) return [];
  const text = `${described(after)} moves from the class ${from} to ${to ?? "the default one"}. Whether its hosts' names lead to that controller is unknown.`;
  const fix = "Add a second Ingress with the new class, and drop the old one once DNS has moved.";
  return [{ code: "broken-reference", risk: "unknown", object: after, field: "spec.ingressClassName", text, fix }];
}

export const checkRoutes: UpgradeCheck = (context) => {
  const routes = context.continued.filter(({ after }) => isRoute(after));
  const findings = routes.flatMap(({ before, after }): UpgradeFinding[] => {
    const lost = unique(lostAddresses(context, before).map(({ host, path }) => `${host}${path}`));
    if (!lost.length) return changedClass(before, after);
    const text = `${described(after)} no longer answers at ${someOf(lost)}, and no other route of the release does.`;
    const fix = "Keep the old host and path beside the new ones until their clients have moved.";
    const field = after.kind === "Ingress" ? "spec.rules" : "spec";
    return [{ code: "broken-reference", risk: "outage", object: after, field, text, fix }];
  });
  return findings.length || !routes.length
    ? findings
    : [{ checked: "Every host and path of its routes is still answered." }];
};
