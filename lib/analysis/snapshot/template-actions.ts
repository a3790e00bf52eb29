import { isCredentialField } from "@/lib/masking/credential-names";
import { type Action, actionsIn, edited } from "@/lib/render/actions";
import { ObjectMasker } from "./mask-objects";

/** They look like masks, so that whatever masks a text leaves them alone. */
export const ACTION_PLACEHOLDERS = /masked-ac[0-9]{14}/g;
const standIn = (index: number) => `masked-ac${String(index).padStart(14, "0")}`;

const CODE = new RegExp(`(${ACTION_PLACEHOLDERS.source}|%[sdvq])`);
const STRINGS = /"(?:[^"\\\n]|\\.)*"|`[^`]*`/g;
/** After these, a string is a value. Elsewhere it names a template, a key or a file, or is compared with something. */
const BEFORE_VALUE =
  /(?:^|[(=]|\b(?:default|coalesce|ternary|b64enc|b64dec|s?quote|toString|sha\d+sum|bcrypt|printf?|cat|htpasswd(?: +\S+)?))\s*$/;
const BEFORE_ENTRY = /(?<!"key"\s+)"([\w.-]+)"\s+$/;

const isCredentialWord = (word: string) => isCredentialField({}, word);

/** Takes the actions out of a template while its text is masked, and puts them back with their own strings masked. */
export class Actions {
  readonly standingIn: string;
  private readonly all: Action[];
  private readonly inSecrets = new Set<string>();
  private readonly aroundCode: ObjectMasker;

  /** `found` gets each value that is surely secret. */
  constructor(
    private readonly template: string,
    private readonly masker: ObjectMasker,
    private readonly found: Set<string>,
  ) {
    this.all = actionsIn(template);
    this.aroundCode = new ObjectMasker((value) => this.maskAroundCode(value.toString()), masker.known);
    const edits = this.all.map(({ from, to }, at) => ({ at: from, remove: to - from, insert: standIn(at) }));
    this.standingIn = edited(template, edits);
  }

  text(text: string) {
    return this.aroundCode.text(text);
  }

  name(text: string) {
    return this.aroundCode.name(text);
  }

  secret(value: string | Buffer) {
    this.found.add(value.toString());
    return this.masker.mask(value);
  }

  /** Masks every word of a text that is all secret. Its quotes, its lines and its actions stay. */
  hidden(text: string) {
    for (const action of text.match(ACTION_PLACEHOLDERS) ?? []) this.inSecrets.add(action);
    return text
      .split(CODE)
      .map((part, at) => (at % 2 ? part : part.replace(/\\.|[^\s"'\\]+/g, (word) => this.word(word))))
      .join("");
  }

  restored(text: string) {
    const indexOf = (mark: string) => Number(mark.slice(-14));
    const definesCredential = (mark: string) =>
      isCredentialWord(this.all[indexOf(mark)]?.text.match(/^\s*define "(.*)"/)?.[1] ?? "");
    const parts = text.split(new RegExp(`(${ACTION_PLACEHOLDERS.source})`));
    return parts
      .map((part, at) => {
        const action = at % 2 ? this.all[indexOf(part)] : undefined;
        if (action) return this.masked(action, this.inSecrets.has(part) || definesCredential(parts[at - 2] ?? ""));
        return at > 0 && definesCredential(parts[at - 1] ?? "") ? this.hidden(part) : part;
      })
      .join("");
  }

  private word(word: string) {
    return /^([|>][-+\d]*|[{}[\],:]+)$/.test(word) ? word : this.masker.mask(word);
  }

  private maskAroundCode(value: string) {
    return CODE.test(value) ? this.hidden(value) : this.masker.mask(value);
  }

  private masked({ from, start, end, to, text, code }: Action, isInSecret: boolean) {
    const isSecret =
      isInSecret || (code.match(/[$.][\w.]+/g) ?? []).some((name) => isCredentialWord(name.replace(/^.*[$.]/, "")));
    const strings = (literal: string, at: number) => {
      const [before, inner] = [text.slice(Math.max(0, at - 100), at), literal.slice(1, -1)];
      const isValue =
        (isSecret && BEFORE_VALUE.test(before)) || isCredentialWord(before.match(BEFORE_ENTRY)?.[1] ?? "");
      if (!isValue || !inner) return literal[0] + this.text(inner) + literal[0];
      return literal[0] + this.maskAroundCode(inner) + literal[0];
    };
    const inner = code ? text.replace(STRINGS, strings) : text.replace(/\/\*[\s\S]*\*\//, "/* */");
    return this.template.slice(from, start) + inner + this.template.slice(end, to);
  }
}
