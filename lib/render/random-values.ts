import { callsOf, type Replacements } from "./actions";

/** The functions whose result differs from one render to the next. The agent also asks DNS, which Holdfast never does. */
export const RANDOM_CALLS = callsOf(
  "rand(?:AlphaNum|Alpha|Numeric|Ascii|Bytes|Int)|uuidv4|shuffle|now|ago|htpasswd|bcrypt|encryptAES|getHostByName|" +
    "genPrivateKey|gen(?:CA|SelfSignedCert|SignedCert)(?:WithKey)?",
);

const patterned = (pattern: string) => ({ pipe: `len | list "${pattern}" | include "holdfast.pattern"` });

export const RANDOM_HELPER = '{{ define "holdfast.pattern" }}{{ repeat (last .) (first .) | trunc (last .) }}{{ end }}';

/**
 * Two fixed sets of values. They are sure to differ, as two random ones are not, and a name that is made from them is
 * the same each time that a plan is made, so that an approval of that plan lasts.
 */
export const fixedRandomValues = (isSecond: boolean): Replacements => ({
  randAlphaNum: patterned(isSecond ? "z4W" : "x7Q"),
  randAscii: patterned(isSecond ? "z4W" : "x7Q"),
  randAlpha: patterned(isSecond ? "zW" : "xQ"),
  randNumeric: patterned(isSecond ? "48" : "73"),
  randInt: { call: "list", pipe: isSecond ? "last | add -1 | int" : "first | int" },
  // An RSA key of 4096 bits takes Helm seconds to find, and any key is as good as another here.
  genPrivateKey: { call: "list", pipe: 'first | replace "rsa" "ecdsa" | genPrivateKey' },
  uuidv4: { call: `"${(isSecond ? "b" : "a").repeat(8)}-0000-4000-8000-${(isSecond ? "b" : "a").repeat(12)}"` },
  ...(isSecond && {
    now: { call: '(dateModify "9529h1m1s" now)' },
    getHostByName: { pipe: 'default "unresolved"' },
  }),
});
