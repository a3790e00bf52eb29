import { callsOf } from "./actions";
import { prints, type RenderStep, stepsIn } from "./dependence";
import { LISTS_APIS } from "./reads";

const REACHES_OUT = callsOf("define|block|include|template|tpl|unset|(?:must)?[mM]erge(?:Overwrite)?");
const REFUSES = /^\s*(fail\s[^|]*|required\s+"(\\.|[^"\\])*"\s+""\s*)$/;

function onlyRefuses(text: string, steps: RenderStep[]) {
  const code = steps.map(({ action }) => action.code).join("\n");
  const assigned = [...code.matchAll(/(\$\w+)\s*:?=(\s*dict\s*$)?/gm)];
  const isOwnMap = (name = "") => name.length > 1 && assigned.every(([, it, empty]) => it !== name || empty);
  const setsOwnMaps = [...code.matchAll(/\bset\s+(\S+)/g)].every(([, it = ""]) => /^\$\w+$/.test(it) && isOwnMap(it));
  // `set` prints its map, which such charts hide in a comment.
  const isSilent = ({ action, before }: RenderStep) =>
    REFUSES.test(action.text) || (/^\s*set\s[^|]*$/.test(action.code) && /#[ \t]*$/.test(before));
  const between = steps.map(({ before }) => before).join("") + text.slice(steps.at(-1)?.action.to);
  return /^[\s#]*$/.test(between) && !REACHES_OUT.test(code) && setsOwnMaps && steps.filter(prints).every(isSilent);
}

/**
 * The templates that go through the cluster's APIs only to refuse a cluster that lacks some, as Rancher's charts do for
 * their CRDs. They add nothing to what is deployed, and no made-up cluster would get past them.
 */
export const apiChecksAmong = (templates: Map<string, string>) =>
  [...templates].flatMap(([name, text]) =>
    LISTS_APIS.test(text) && onlyRefuses(text, stepsIn(name, text)) ? [name] : [],
  );
