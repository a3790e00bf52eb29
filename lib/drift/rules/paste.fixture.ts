import { parse, parseDocument } from "yaml";
import { mergedOptions } from "@/lib/fleet/options";

/** The rules that Fleet gives a cluster which every customization of this `fleet.yaml` matches. It throws on a repeated key. */
export function rulesIn(fleetYaml, version = "v0.16.1") {
  const { targetCustomizations = [], ...spec } = parse(fleetYaml);
  return mergedOptions({ spec }, targetCustomizations, version).diff?.comparePatches ?? [];
}

function entryNamed(text, name) {
  const document = parseDocument(text);
  const entries = [["targetCustomizations", 0], []].flatMap((owner) =>
    (document.getIn([...owner, "diff", "comparePatches"])?.items ?? []).toReversed(),
  );
  const nameOf = ({ kind, namespace, name }) => `${kind} ${[namespace, name].filter(Boolean).join("/")}`;
  return entries.find((entry) => nameOf(entry.toJSON()) === name);
}

/** Does what the snippet's comment says, as someone would in an editor: as text, with nothing merged. */
export function pastedAsTold(text, snippet) {
  const [told] = snippet.split("\n");
  if (told.includes("at the top level")) return text + snippet;
  const entry = entryNamed(text, told.match(/last entry for (\S+ \S+)/)[1]);
  const field = told.match(/at the end of the (\w+)/)?.[1];
  const before = field ? entry.get(field) : entry;
  const [start, end] = before.range;
  const column = start - text.lastIndexOf("\n", start) - 1 - (told.includes("to comparePatches") ? "- ".length : 0);
  return text.slice(0, end) + snippet.replace(/^(?=.)/gm, " ".repeat(column)) + text.slice(end);
}
