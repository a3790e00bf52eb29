import { present, someOf } from "@/lib/base/collections";
import { httpsLink } from "@/lib/base/https-link";
import { addressText } from "@/lib/kube/object";
import type { ObjectRef, Plan, UpgradeWarning } from "@/lib/plan/types";

/** The lines that only an upgrade has. */

const line = (label: string, text: string) => `    ${label.padEnd(10)}${text}`;
const named = (ref: ObjectRef) => `${ref.kind} ${addressText(ref)}`;

export function changeLines({ upgrade }: Plan) {
  if (!upgrade) return [];
  const { fromChart, toChart, parts } = upgrade;
  // What is deleted or kept has its line among the outcomes.
  const listed = parts.filter(({ group, change }) => group !== "object" || !["deleted", "kept"].includes(change));
  return [
    ...(fromChart && toChart && fromChart !== toChart ? [line("chart", `${fromChart} to ${toChart}`)] : []),
    ...listed.map(({ group, change, ...part }) => {
      const name = group === "values" ? "the Helm values" : named(part);
      const word = { deleted: "removed", unknown: "may vary" }[change as string] ?? change;
      return line(word, `${group === "hook" ? "the hook " : ""}${name}`);
    }),
  ];
}

function warningText({ text, object, field, hurts = present([object]), fix, link }: UpgradeWarning, isHarm: boolean) {
  const guide = httpsLink(link);
  return present([
    line(isHarm ? "warning" : "note", text),
    field && line("  field", object ? `${field} of ${named(object)}` : field),
    hurts.length > 0 && line("  hurts", someOf(hurts.map(named), 8)),
    fix && line("  fix", fix),
    guide && line("  guide", guide),
  ]).join("\n");
}

/**
 * The warnings, and for a routine plan what it rests on. `said` has what was printed for the same release on other
 * clusters, with the first of those clusters, and gains what is printed now.
 */
export function reasonLines({ upgrade, cluster, release }: Plan, isHarm: boolean, said: Map<string, string>) {
  const { warnings = [], checked = [], unseen = [] } = upgrade ?? {};
  const proof = [...checked.map((text) => line("checked", text)), ...unseen.map((text) => line("unseen", text))];
  const parts = [
    { what: "warnings", texts: warnings.map((warning) => warningText(warning, isHarm)) },
    { what: "checks", texts: isHarm ? [] : proof },
  ];
  return parts.flatMap(({ what, texts }) => {
    const key = JSON.stringify([release, texts]);
    const first = said.get(key);
    if (!first) said.set(key, cluster);
    return first && texts.length ? [line("as above", `The ${what} are those on ${first}`)] : texts;
  });
}
