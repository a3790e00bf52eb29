import { LRUCache } from "lru-cache";
import { RE2JS, RE2JSException } from "re2js";

const compiled = new LRUCache<string, { regex?: RE2JS }>({
  max: 500,
  memoMethod(pattern) {
    try {
      return { regex: RE2JS.compile(pattern) };
    } catch (error) {
      if (error instanceof RE2JSException) return {};
      throw error;
    }
  },
});

/** A regular expression as Go reads it, which takes linear time. Undefined when it is invalid. */
export const goRegex = (pattern: string) => compiled.memo(pattern).regex;

export const regexFinds = (pattern: string, text: string) => goRegex(pattern)?.matcher(text).find() ?? false;

const GLOB_TOKEN = /\\.|\[[^\]]+\]|./gsu;
const WILDCARDS: Record<string, string> = { "*": ".*", "?": ".", "[": "[" };

/** The dialect of gobwas/glob. Shell-style libraries differ: here `*` matches the core group's empty name. */
export function globAsRegex(glob: string) {
  let depth = 0;
  return glob.replace(GLOB_TOKEN, (token) => {
    if (token === "{") depth += 1;
    if (token === "}" && depth > 0) {
      depth -= 1;
      return ")";
    }
    if (token === "{") return "(?:";
    if (token === "," && depth > 0) return "|";
    if (/^\[.+\]$/s.test(token)) return token.replace(/^\[\^/, "[\\^").replace(/^\[!/, "[^");
    return WILDCARDS[token] ?? RE2JS.quote(token.replace(/^\\/, ""));
  });
}

/** An invalid glob matches nothing. */
export const globMatches = (glob: string, text: string) =>
  /[*?[{\\]/.test(glob) ? (goRegex(globAsRegex(glob))?.matches(text) ?? false) : glob === text;
