const QUANTITY = /^([+-]?)(\d{0,64})(?:\.(\d{0,64}))?(?:([KMGTPE])i|([numkMGTPE])|[eE]([+-]?\d{1,3}))?$/;
const DECIMAL_SUFFIXES = "num kMGTPE";
const BINARY_SUFFIXES = " KMGTPE";
const NANO = 9;
const MILLI = 3;

/** In units of 10^-places, rounded away from zero as Kubernetes does. Undefined for what is not a quantity. */
function amountOf(value: unknown, places: number) {
  if (typeof value !== "string" && typeof value !== "number") return undefined;
  const [, sign, whole = "", fraction = "", binary = " ", decimal = " ", exponent = 0] =
    String(value).trim().match(QUANTITY) ?? [];
  if (!whole && !fraction) return undefined;
  const digits = BigInt(whole + fraction) * 1024n ** BigInt(BINARY_SUFFIXES.indexOf(binary));
  const shift = DECIMAL_SUFFIXES.indexOf(decimal) * 3 - NANO + Number(exponent) - fraction.length + places;
  const scale = 10n ** BigInt(Math.abs(shift));
  const amount = shift < 0 ? (digits + scale - 1n) / scale : digits * scale;
  return sign === "-" ? -amount : amount;
}

export const nanosOf = (value: unknown) => amountOf(value, NANO);

/** The API server rounds the values of a resource list up to thousandths. */
export function roundedNanosOf(value: unknown) {
  const millis = amountOf(value, MILLI);
  return millis === undefined ? undefined : millis * 10n ** BigInt(NANO - MILLI);
}

/** Whether the API server is sure to store this quantity as it is written. */
export function isCanonical(value: unknown) {
  if (typeof value !== "string") return false;
  const [, digits, suffix] = value.match(/^(-?[1-9]\d{0,17})([KMGTPE]i|[mkMGTPE])?$/) ?? [];
  return digits ? BigInt(digits) % (suffix?.endsWith("i") ? 1024n : 1000n) !== 0n : value === "0";
}

/** A storage quantity, such as `50Gi`, `1.5G`, `5e9` or a bare number, in whole bytes. */
export function bytesOf(quantity: string | number | undefined): number | undefined {
  const bytes = Number(amountOf(quantity, 0));
  return Number.isFinite(bytes) && bytes >= 0 ? bytes : undefined;
}
