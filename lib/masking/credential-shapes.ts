import { rules } from "@secretlint/secretlint-rule-preset-recommend";
import type { SecretLintRuleContext, SecretLintSourceCode } from "@secretlint/types";

/** Finds the tokens, keys and webhook URLs of well-known services, by secretlint's rules. */

const SHORTEST_SHAPE = 20;
/** Two would take a URL's host with its password, one needs a file, and one lets a comment switch the others off. */
const UNSUITED = /-(basicauth|database-connection-string|gcp|filter-comments)$/;

let quoted: unknown[] = [];

/** secretlint's own runner is asynchronous and its ranges are often off, so this takes the text that a message would quote. */
const context = {
  createTranslator:
    () =>
    (_id: string, data = {}) =>
      quoted.push(...Object.values(data)),
  report() {},
} as unknown as SecretLintRuleContext;

const scanners = rules.filter(({ meta }) => !UNSUITED.test(meta.id)).map((rule) => rule.create(context, {}));

export function wellKnownCredentialsIn(text: string): string[] {
  if (text.length < SHORTEST_SHAPE) return [];
  quoted = [];
  for (const scanner of scanners) scanner.file?.({ content: text } as SecretLintSourceCode);
  return quoted.map(String).filter((value) => text.includes(value));
}
