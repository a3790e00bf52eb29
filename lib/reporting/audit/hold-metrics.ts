import { Gauge, type Registry } from "prom-client";
import { RISKS } from "@/lib/plan/types";
import { HOLD_STATES, HOLD_SUBJECTS, type OpenHold } from "./open-holds";

export function measureHolds(registers: Registry[], current: () => OpenHold[]) {
  new Gauge({
    name: "holdfast_holds",
    help: "What the gate and the guards hold now",
    labelNames: ["about", "risk", "state"],
    registers,
    collect() {
      for (const about of HOLD_SUBJECTS)
        for (const risk of RISKS) for (const state of HOLD_STATES) this.set({ about, risk, state }, 0);
      for (const { about, risk = "unknown", state } of current()) this.inc({ about, risk, state });
    },
  });
  new Gauge({
    name: "holdfast_oldest_hold_age_seconds",
    help: "How long the oldest hold has waited for a person, or 0",
    registers,
    collect() {
      const waiting = current().filter(({ state }) => state === "waiting");
      this.set(waiting.reduce((most, { since }) => Math.max(most, Date.now() - Date.parse(since) || 0), 0) / 1000);
    },
  });
}
