import { CronExpressionParser } from "cron-parser";
import { DateTime, IANAZone } from "luxon";
import { z } from "zod";
import { messageOf } from "@/lib/base/errors";
import { nameSchema, selectorSchema } from "./selector";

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

const dateIn = (text: string, zone: string) => DateTime.fromISO(text.replace(" ", "T"), { zone });

const nextOf = (schedule: string, tz: string, after: number) =>
  CronExpressionParser.parse(schedule, { tz, currentDate: after }).next().getTime();

function problemOfTime(text: string, zone: string) {
  // Which end of a bare day is meant is anyone's guess.
  if (isDate(text)) return text.includes(":") && dateIn(text, zone).isValid ? undefined : TIME_ADVICE;
  // The library would take a sixth field for seconds, pad a short schedule, and pick a random time for H.
  if (text.split(/\s+/).length !== 5 || /\bH\b/i.test(text)) return TIME_ADVICE;
  try {
    nextOf(text, zone, Date.UTC(2024, 0));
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

export const freezeSchema = fields.superRefine((freeze, context) => {
  const { from, until, timeZone } = freeze;
  if (!IANAZone.isValidZone(timeZone)) return;
  const atStart = problemOfTime(from, timeZone);
  const message = atStart ?? problemOfTime(until, timeZone) ?? problemOfEnd(freeze);
  if (message) context.addIssue({ code: "custom", path: [atStart ? "from" : "until"], message });
});

/** It goes forwards from the last start, since going backwards passes over a start in an hour that the clocks skip. */
function recurringPeriod({ from, until, timeZone: tz }: PolicyFreeze, now: number): Period {
  const starts = CronExpressionParser.parse(from, { tz, currentDate: now });
  let start = starts.prev().getTime();
  for (let next = nextOf(from, tz, start); next <= now; next = nextOf(from, tz, next)) start = next;
  const end = nextOf(until, tz, start);
  if (end > now) return { from: start, until: end };
  const coming = nextOf(from, tz, now);
  return { from: coming, until: nextOf(until, tz, coming) };
}

const known = new WeakMap<PolicyFreeze, Period & { askedAt: number }>();

/** The period that is in force, or else the next. A freeze that is over has none. */
export function periodOf(freeze: PolicyFreeze, now: number): Period | undefined {
  let period = known.get(freeze);
  const { from, until, timeZone } = freeze;
  // Every hold asks at every turn, and a schedule takes a millisecond.
  if (!period || (!isDate(from) && (now < period.askedAt || now >= period.until))) {
    const once = () => ({ from: dateIn(from, timeZone).toMillis(), until: dateIn(until, timeZone).toMillis() });
    period = { ...(isDate(from) ? once() : recurringPeriod(freeze, now)), askedAt: now };
    known.set(freeze, period);
  }
  return period.until > now ? { from: period.from, until: period.until } : undefined;
}

/** "Mon 4 Jan 2027, 06:00 (Europe/Berlin)" */
export const timeText = (at: number, zone = "UTC") =>
  `${DateTime.fromMillis(at, { zone, locale: "en-GB" }).toFormat("ccc d LLL yyyy, HH:mm")} (${zone})`;
