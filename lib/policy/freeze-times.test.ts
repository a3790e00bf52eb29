import { describe, expect, test } from "vitest";
import { periodOf, timeText } from "./freeze-times";

const inBerlin = (from, until) => ({ name: "freeze", from, until, timeZone: "Europe/Berlin" });
const utc = (at) => new Date(at).toISOString().slice(5, 16);

/** Times are UTC, in 2027. Berlin skips 02:00 to 03:00 on 28 March, and repeats that hour on 31 October. */
function period(freeze, now) {
  const found = periodOf(freeze, Date.parse(`2027-${now}Z`));
  return found && `${utc(found.from)} ${utc(found.until)}`;
}

const WEEKEND = ["0 18 * * FRI", "0 6 * * MON"];
const FROM_0230 = ["30 2 * * SUN", "0 6 * * SUN"];
const UNTIL_0230 = ["0 22 * * SAT", "30 2 * * SUN"];

test.each([
  ["just before it", WEEKEND, "01-08T16:59:59", "01-08T17:00 01-11T05:00"],
  ["at its first instant", WEEKEND, "01-08T17:00", "01-08T17:00 01-11T05:00"],
  ["in its last second", WEEKEND, "01-11T04:59:59", "01-08T17:00 01-11T05:00"],
  ["at its end", WEEKEND, "01-11T05:00", "01-15T17:00 01-18T05:00"],
  ["a weekend that is an hour shorter", WEEKEND, "03-28T12:00", "03-26T17:00 03-29T04:00"],
  ["a weekend that is an hour longer", WEEKEND, "10-31T12:00", "10-29T16:00 11-01T05:00"],
  ["a skipped start, asked before the change", FROM_0230, "03-28T00:50", "03-28T01:30 03-28T04:00"],
  ["a skipped start, asked just after the change", FROM_0230, "03-28T01:10", "03-28T01:30 03-28T04:00"],
  ["a skipped start, asked once it is in force", FROM_0230, "03-28T01:40", "03-28T01:30 03-28T04:00"],
  ["a skipped end", UNTIL_0230, "03-28T01:10", "03-27T21:00 03-28T01:30"],
  ["a skipped end, afterwards", UNTIL_0230, "03-28T01:40", "04-03T20:00 04-04T00:30"],
  ["a skipped start and end", ["15 2 * * SUN", "45 2 * * SUN"], "03-28T12:00", "04-04T00:15 04-04T00:45"],
  ["the very hour that is skipped", ["0 2 * * SUN", "0 3 * * SUN"], "03-28T12:00", "04-04T00:00 04-04T01:00"],
  ["a repeated start, the first time", FROM_0230, "10-31T00:40", "10-31T00:30 10-31T05:00"],
  ["a repeated start, between the two", FROM_0230, "10-31T01:10", "10-31T00:30 10-31T05:00"],
  ["a repeated start, the second time", FROM_0230, "10-31T01:40", "10-31T00:30 10-31T05:00"],
  ["a repeated end", UNTIL_0230, "10-31T00:20", "10-30T20:00 10-31T00:30"],
  ["a repeated end, which does not freeze again", UNTIL_0230, "10-31T01:10", "11-06T21:00 11-07T01:30"],
  ["the very hour that is repeated", ["0 2 * * SUN", "0 3 * * SUN"], "10-31T01:40", "10-31T00:00 10-31T02:00"],
  ["back to back, with no gap", ["0 0 * * SAT,SUN", "0 0 * * SUN,MON"], "01-09T23:00", "01-09T23:00 01-10T23:00"],
  ["over the turn of the year", ["0 0 20 12 *", "0 0 4 1 *"], "01-01T12:00", "12-19T23:00 01-03T23:00"],
  ["once", ["2027-07-01T18:00", "2027-07-02 06:00"], "01-01T00:00", "07-01T16:00 07-02T04:00"],
  [
    "once, with its own offset",
    ["2027-07-01T18:00Z", "2027-07-02T06:00-04:00"],
    "01-01T00:00",
    "07-01T18:00 07-02T10:00",
  ],
  ["once, from a skipped time", ["2027-03-28T02:30", "2027-03-28T06:00"], "01-01T00:00", "03-28T01:30 03-28T04:00"],
  ["once, from a repeated time", ["2027-10-31T02:30", "2027-10-31T06:00"], "01-01T00:00", "10-31T00:30 10-31T05:00"],
  ["once, when it is over", ["2027-07-01T18:00", "2027-07-02T06:00"], "07-02T04:00", undefined],
])("the period in force, or the next: %s", (_, [from, until], now, expected) => {
  expect(period(inBerlin(from, until), now)).toBe(expected);
});

describe("a process that keeps running", () => {
  test("moves on to the next period, and back if its clock does", () => {
    const freeze = inBerlin(...WEEKEND);
    const starts = ["01-09T00:00", "01-11T05:00", "01-09T00:00"].map((now) => period(freeze, now).slice(0, 5));
    expect(starts).toEqual(["01-08", "01-15", "01-08"]);
  });

  test.each(["03-27", "10-30"])("agrees with one that has just started, all through the night after %s", (day) => {
    for (const times of [FROM_0230, UNTIL_0230, ["15 2 * * *", "45 2 * * *"]]) {
      const running = inBerlin(...times);
      for (let step = 0; step < 12; step++) {
        const now = Date.parse(`2027-${day}T23:00Z`) + step * 20 * 60_000;
        expect(periodOf(inBerlin(...times), now), `${times} at ${utc(now)}`).toEqual(periodOf(running, now));
      }
    }
  });
});

test("a time is told in the freeze's own zone", () => {
  expect(timeText(Date.parse("2027-01-04T05:00Z"), "Europe/Berlin")).toBe("Mon 4 Jan 2027, 06:00 (Europe/Berlin)");
});
