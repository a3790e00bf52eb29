const BYTE_UNITS = ["B", "KiB", "MiB", "GiB", "TiB", "PiB"];
const TIME_UNITS = [
  ["day", 86_400_000],
  ["hour", 3_600_000],
  ["minute", 60_000],
] as const;

export const formatNumber = (value: number) => value.toLocaleString("en", { maximumFractionDigits: 1 });

export const count = (amount: number, noun: string) => `${formatNumber(amount)} ${noun}${amount === 1 ? "" : "s"}`;

export function formatBytes(bytes: number): string {
  const power = Math.min(Math.floor(Math.log2(Math.max(bytes, 1)) / 10), BYTE_UNITS.length - 1);
  return `${formatNumber(bytes / 1024 ** power)} ${BYTE_UNITS[power]}`;
}

export function formatAge(at: string, now: number, { some, none } = { some: "ago", none: "just now" }): string {
  const age = now - Date.parse(at);
  if (Number.isNaN(age)) return at;
  const unit = TIME_UNITS.find(([, length]) => age >= length);
  return unit ? `${count(Math.floor(age / unit[1]), unit[0])} ${some}` : none;
}

/** In days only from two on, since "1 day" could be nearly two. A point of 7 days reads so for its first hour. */
export function formatTimeLeft(until: string, now: number): string {
  const minutes = Math.floor((Date.parse(until) - now) / 60_000);
  if (minutes >= 48 * 60) return count(Math.floor((minutes + 60) / (24 * 60)), "day");
  if (minutes >= 60) return count(Math.floor(minutes / 60), "hour");
  return minutes > 0 ? count(minutes, "minute") : "Less than a minute";
}

/** The largest unit that gives a whole number. */
export function formatMinutes(minutes: number): string {
  const length = Math.round(minutes * 60) * 1000;
  const [unit, unitLength] = TIME_UNITS.find(([, one]) => length >= one && length % one === 0) ?? ["second", 1000];
  return count(length / unitLength, unit);
}

/** The time of day where the reader is, after the date unless that is today's. */
export function formatClock(at: string, now: number): string {
  const time = new Date(at);
  if (Number.isNaN(time.getTime())) return at;
  const isToday = time.toDateString() === new Date(now).toDateString();
  return time.toLocaleString("en-GB", { dateStyle: isToday ? undefined : "medium", timeStyle: "short" });
}

/** `total` is for a list that the server has cut short. */
export function listSome(names: string[], most = 3, total = names.length): string {
  if (total <= most) return names.join(", ");
  return `${names.slice(0, most).join(", ")} and ${formatNumber(total - most)} more`;
}

/** Drops the default workspace only, so that clusters of one name in two workspaces stay distinct. */
export const clusterName = (id: string) => id.replace(/^fleet-default\/|^fleet-local\/(?=local$)/, "");

export const listClusters = (ids: string[], most?: number, total?: number) =>
  listSome(ids.map(clusterName), most, total);

export const userName = (user: string) => user.replace(/^system:serviceaccount:[^:]+:(.+)/, "$1 (service account)");

export const capitalise = (text: string) => text.charAt(0).toUpperCase() + text.slice(1);

/** Text from the server comes with or without its full stop. */
export const sentence = (text: string) => (/[.!?]$/.test(text) ? text : `${text}.`);
