import { present, unique } from "@/lib/base/collections";
import type { KubeObject } from "@/lib/kube/object";
import { containersOf } from "../workloads";
import { wordsOf } from "./commands";

/** Each is matched against a container's whole command, whose first word is the image's name if it has none. */
const KNOWN_COMMANDS: [RegExp, string][] = [
  // https://github.com/longhorn/longhorn-manager/blob/master/app/pre_upgrade.go
  [
    /^longhorn-manager pre-upgrade$/,
    "Longhorn checks that it supports this step between its versions, and stops the upgrade if it does not.",
  ],
  // https://github.com/longhorn/longhorn-manager/blob/master/app/post_upgrade.go
  [/^longhorn-manager post-upgrade$/, "Longhorn waits until each of its managers runs the new version."],
  // https://github.com/jet/kube-webhook-certgen
  [
    /^\S*kube-webhook-certgen create( --\S+)*$/,
    "It makes a certificate for the chart's webhooks and stores it in a Secret, unless that Secret exists.",
  ],
  [
    /^\S*kube-webhook-certgen patch( --\S+)*$/,
    "It writes the certificate authority from a Secret into the chart's webhooks, and may set their failure policy.",
  ],
  // https://github.com/bitnami/containers/tree/main/bitnami/etcd
  [
    /^(\/opt\/bitnami\/scripts\/etcd\/entrypoint\.sh )?\/opt\/bitnami\/scripts\/etcd\/preupgrade\.sh$/,
    "It removes from the etcd cluster each member that the new version does not list, as after a scale-down.",
  ],
  // https://github.com/cert-manager/cert-manager/blob/master/cmd/startupapicheck/pkg/check/api/api.go
  [
    /^\S*cert-manager-startupapicheck check api( -\S+)*$/,
    "It waits until cert-manager's API accepts a dry run, and changes nothing.",
  ],
];

/** What a hook's pod does, if each of its containers is known. */
export function knownEffect(hook: KubeObject): string | undefined {
  const commands = containersOf(hook).map((container) => wordsOf(container).join(" "));
  const effects = present(commands.map((command) => KNOWN_COMMANDS.find(([known]) => known.test(command))?.[1]));
  return effects.length && effects.length === commands.length ? unique(effects).join(" ") : undefined;
}
