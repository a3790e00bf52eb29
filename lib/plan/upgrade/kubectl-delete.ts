import { parseArgs } from "node:util";
import { parse } from "shell-quote";
import { present } from "@/lib/base/collections";
import type { LabelSelector } from "@/lib/fleet/types";

/** What one `kubectl delete` asks for, of one kind. It has a name or a selector. */
export interface KubectlDeletion {
  /** As it was typed: `sts`, `deployments` or `widgets.example.com`. */
  type: string;
  name?: string;
  selector?: LabelSelector;
  /** Absent for the pod's own. */
  namespace?: string;
  inAllNamespaces: boolean;
  orphans: boolean;
}

/** No variable, command substitution, glob or braces. */
const LITERAL = /^[\w./:=,!-]+$/;
const SWITCH = /^--(ignore-not-found|wait|force|now)(=(true|false))?$/;
const OPTIONS = {
  namespace: { type: "string", short: "n" },
  selector: { type: "string", short: "l" },
  all: { type: "boolean" },
  "all-namespaces": { type: "boolean", short: "A" },
  cascade: { type: "string" },
  timeout: { type: "string" },
  "grace-period": { type: "string" },
} as const;

function selectorOf(text: string): LabelSelector | undefined {
  const terms = text.split(",").map((term) => term.match(/^([\w./-]+)(?:(==?|!=)([\w.-]*))?$/));
  const matchExpressions = present(terms).map(([, key = "", sign, value = ""]) =>
    sign ? { key, operator: sign === "!=" ? "NotIn" : "In", values: [value] } : { key, operator: "Exists" },
  );
  return terms.includes(null) ? undefined : { matchExpressions };
}

function argumentsOf(words: string[]) {
  // kubectl's --cascade takes a value only after an equals sign.
  const args = words.filter((word) => !SWITCH.test(word) && word !== "--cascade");
  try {
    return parseArgs({
      args: args.map((it) => it.replace(/^(-[nl])=/, "$1")),
      options: OPTIONS,
      allowPositionals: true,
    });
  } catch {
    return undefined;
  }
}

function targetsOf([first = "", ...names]: string[], selector?: LabelSelector) {
  const types = first.split(",");
  if (!first) return [];
  if (selector) return names.length || first.includes("/") ? [] : types.map((type) => ({ type, selector }));
  if (!first.includes("/")) return types.flatMap((type) => names.map((name) => ({ type, name })));
  return [first, ...names].map((it) => it.split("/")).map(([type = "", name = ""]) => ({ type, name }));
}

/** Undefined unless these words are a `kubectl delete` that is literal, and has only flags that are understood. */
export function deletionsInWords([program = "", ...words]: string[]): KubectlDeletion[] | undefined {
  if (!/^([\w./-]*\/)?kubectl$/.test(program) || !words.every((it) => LITERAL.test(it))) return undefined;
  const parsed = argumentsOf(words);
  if (parsed?.positionals[0] !== "delete") return undefined;
  const { namespace, selector, all, cascade, "all-namespaces": inAllNamespaces = false } = parsed.values;
  const selected = selector === undefined ? undefined : selectorOf(selector);
  if (selector !== undefined && !selected) return undefined;
  const targets = targetsOf(parsed.positionals.slice(1), selected ?? (all ? {} : undefined));
  const orphans = cascade === "orphan" || cascade === "false";
  return targets.length ? targets.map((target) => ({ ...target, namespace, inAllNamespaces, orphans })) : undefined;
}

const NOT_LITERAL = "$";

/** The commands of one line of a shell script, without comments, redirections and the keywords before them. */
export function commandsInLine(line: string): string[][] {
  const commands: string[][] = [[]];
  const unredirected = line.replace(/\s[12&]?>(&[12]|\s*\/dev\/null)(?=[\s;]|$)/g, " ");
  try {
    for (const token of parse(unredirected, () => NOT_LITERAL)) {
      if (typeof token === "string") commands.at(-1)?.push(token);
      else if ("op" in token && [";", "&&", "||"].includes(token.op)) commands.push([]);
      else if ("op" in token) commands.at(-1)?.push(NOT_LITERAL);
    }
  } catch {
    return [[NOT_LITERAL, line]];
  }
  return commands.map((words) => (/^(if|then|else|do|exec)$/.test(words[0] ?? "") ? words.slice(1) : words));
}
