const POWERS = ["", "k", "m", "g", "t", "p", "e"];

/** A storage quantity, such as `50Gi`, `1.5G`, `5e9` or a bare number, in bytes. */
export function bytesOf(quantity: string | number | undefined): number | undefined {
  const [, number, unit = "", binary] =
    String(quantity).match(/^\+?([\d.]+(?:[eE][+-]?\d+)?)(?:([kKMGTPEm])(i)?)?$/) ?? [];
  if (!number) return undefined;
  const scale = unit === "m" ? 0.001 : (binary ? 1024 : 1000) ** POWERS.indexOf(unit.toLowerCase());
  const bytes = Math.ceil(Number(number) * scale);
  return Number.isFinite(bytes) ? bytes : undefined;
}
