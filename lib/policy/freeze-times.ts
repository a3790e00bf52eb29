import { CronExpressionParser } from "cron-parser";
import { DateTime, IANAZone } from "luxon";
import { z } from "zod";
import { messageOf } from "@/lib/base/errors";
import { namedListOf, nameSchema, selectorSchema } from "./selector";

/** When a policy's freeze is in force. Both ends are times on the wall clock, so a change of daylight saving time moves neither. */

const TIME_ADVICE =
  'Give a date and time such as "2027-12-24T18:00", or a schedule of five fields such as "0 18 * * FRI"';

const time = z.string(TIME_ADVICE).trim().max(100, TIME_ADVICE);

const fields = selectorSchema.extend({
  name: nameSchema,
  from: time,
  until: time,
  timeZone: z
    .string('Give a time zone, such as "Europe/Berlin" or "UTC"')
    .refine(IANAZone.isValidZone, 'There is no such time zone. Give one such as "Europe/Berlin" or "UTC"'),
});

export type PolicyFreeze = z.infer<typeof fields>;

/** In milliseconds. */
export interface Period {
  from: number;
  until: number;
}

const isDate = (text: string) => /^\d{4}-/.test(text);

const rezoned = (at: number, from: string, to: string) =>
  DateTime.fromMillis(at, { zone: from }).setZone(to, { keepLocalTime: true });

const firstOf = (time: DateTime) => Math.min(...time.getPossibleOffsets().map((one) => one.toMillis()));

/** Of a time that the clocks repeat, the first. One that they skip comes an hour later. */
const dateIn = (text: string, zone: string) => {
  const time = DateTime.fromISO(text.replace(" ", "T"), { zone });
  return /(Z|[+-]\d\d(:?\d\d)?)$/i.test(text.slice(10)) ? time.toMillis() : firstOf(time);
};

/** Schedules run on the bare wall clock, since the library passes over a time that the clocks skip. */
const onWallClock = (schedule: string, currentDate: number) =>
  CronExpressionParser.parse(schedule, { tz: "UTC", currentDate });

const nextOf = (schedule: string, after: number) => onWallClock(schedule, after).next().getTime();

function problemOfTime(text: string, zone: string) {
  // Which end of a bare day is meant is anyone's guess.
  if (isDate(text)) return text.includes(":") && !Number.isNaN(dateIn(text, zone)) ? undefined : TIME_ADVICE;
  // The library would take a sixth field for seconds, pad a short schedule, and pick a random time for H.
  if (text.split(/\s+/).length !== 5 || /\bH\b/i.test(text)) return TIME_ADVICE;
  try {
    nextOf(text, Date.UTC(2024, 0));
    return undefined;
  } catch (error) {
    return `${messageOf(error).replace(/\.$/, "")}. ${TIME_ADVICE}`;
  }
}

function problemOfEnd({ from, until, timeZone }: PolicyFreeze) {
  if (isDate(from) !== isDate(until)) return "Give from and until both as dates, or both as schedules";
  const isEmpty = isDate(from) ? dateIn(until, timeZone) <= dateIn(from, timeZone) : from === until;
  return isEmpty ? "It must be later than from" : undefined;
}

const freezeSchema = fields.superRefine((freeze, context) => {
  const { from, until, timeZone } = freeze;
  if (!IANAZone.isValidZone(timeZone)) return;
  const atStart = problemOfTime(from, timeZone);
  const message = atStart ?? problemOfTime(until, timeZone) ?? problemOfEnd(freeze);
  if (message) context.addIssue({ code: "custom", path: [atStart ? "from" : "until"], message });
});

export const freezesSchema = namedListOf(freezeSchema, "freeze");

const LARGEST_CLOCK_CHANGE_MS = 2 * 3600_000;

function recurringPeriod({ from, until, timeZone }: PolicyFreeze, now: number): Period {
  const instantOf = (wall: number) => firstOf(rezoned(wall, "UTC", timeZone));
  const earlier = rezoned(now, timeZone, "UTC").toMillis() - LARGEST_CLOCK_CHANGE_MS;
  for (let start = onWallClock(from, earlier).prev().getTime(); ; start = nextOf(from, start)) {
    const period = { from: instantOf(start), until: instantOf(nextOf(until, start)) };
    if (period.until > Math.max(now, period.from)) return period;
  }
}

const known = new WeakMap<PolicyFreeze, Period & { askedAt: number }>();

/** The period that is in force, or else the next. A freeze that is over has none. */
export function periodOf(freeze: PolicyFreeze, now: number): Period | undefined {
  let period = known.get(freeze);
  const { from, until, timeZone } = freeze;
  // Every hold asks at every turn, and a schedule takes a millisecond.
  if (!period || (!isDate(from) && (now < period.askedAt || now >= period.until))) {
    const once = () => ({ from: dateIn(from, timeZone), until: dateIn(until, timeZone) });
    period = { ...(isDate(from) ? once() : recurringPeriod(freeze, now)), askedAt: now };
    known.set(freeze, period);
  }
  return period.until > now ? { from: period.from, until: period.until } : undefined;
}

/** "Mon 4 Jan 2027, 06:00 (Europe/Berlin)" */
export const timeText = (at: number, zone = "UTC") =>
  `${DateTime.fromMillis(at, { zone, locale: "en-GB" }).toFormat("ccc d LLL yyyy, HH:mm")} (${zone})`;
