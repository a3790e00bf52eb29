import { InputError } from "@/lib/base/errors";

/** Its message gives the line and never quotes the text, which may hold a secret. */
export class YamlError extends InputError {}

/** The text may be valid, but it is past one of `LIMITS`. */
export class YamlLimitError extends YamlError {}

export const LIMITS = {
  /** An object is at most 1.5 MiB in etcd, and a few times that as indented JSON. */
  mebibytes: 8,
  /** Scalars, punctuation, spaces and line ends. A megabyte of short keys has about 250,000. */
  tokens: 1_500_000,
  depth: 200,
  /** What all aliases together may add. Helm itself gives up at about 400,000 values. */
  aliasedValues: 500_000,
  aliasedMebibytes: 16,
};

/** Where a text goes wrong, by offset. Only the caller that has the whole text can tell the line. */
export class Fault extends Error {
  constructor(
    readonly offset: number,
    problem: string,
    readonly isLimit = false,
  ) {
    super(problem);
  }
}

export const invalid = (offset: number, why: string) => new Fault(offset, `is not valid YAML: ${why}`);

export const tooDeep = (offset: number) =>
  new Fault(offset, `is nested deeper than the limit of ${LIMITS.depth} levels`, true);
