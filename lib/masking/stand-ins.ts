import { isRecord, mapValues } from "@/lib/kube/documents";
import { below } from "@/lib/kube/pointer";

/** A chart is rendered with each, so that what differs shows where a withheld value goes. */
export type Variant = "first" | "second";

const FIRST = /withheld(\d+)value/g;

/**
 * Made-up values that an untrusted template gets in place of secret ones. A stand-in goes by where its value is from,
 * and never by the value, so that a template cannot even tell whether two secrets are equal.
 */
export class StandIns {
  /** By source, in the order of their numbers. */
  private readonly real = new Map<string, { number: number; value: string }>();

  /** An empty value stays empty: charts ask for that, and Holdfast shows it to every viewer. */
  for(source: string, value: string, variant: Variant) {
    if (!value) return value;
    const { number } = this.real.get(source) ?? { number: this.real.size };
    this.real.set(source, { number, value });
    return variant === "first" ? `withheld${number}value` : `another${number}thatiswithheld`;
  }

  /** `tree`, with a stand-in for each leaf that its `masked` copy does not show as it is. */
  within(source: string, tree: unknown, masked: unknown, variant: Variant): unknown {
    const child = (value: unknown, key: string | number) =>
      this.within(below(source, key), value, (masked as Record<string, unknown> | undefined)?.[key], variant);
    if (Array.isArray(tree)) return tree.map(child);
    if (isRecord(tree)) return mapValues(tree, child);
    if (tree === masked) return tree;
    if (typeof tree === "number") return variant === "first" ? 1 : 2;
    return this.for(source, String(tree), variant);
  }

  /** Whether a text of the first render would be `known` with the real values. The text that they give is never handed out. */
  wouldBe(text: string, known: string) {
    const values = [...this.real.values()];
    let length = 0;
    const real = text.replace(FIRST, (standIn, number) => {
      const value = values[Number(number)]?.value ?? standIn;
      length += value.length;
      return length > known.length ? standIn : value;
    });
    return real !== text && real === known;
  }
}
