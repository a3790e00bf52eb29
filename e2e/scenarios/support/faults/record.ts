import { appendFileSync } from "node:fs";

const LINES_SHOWN = 300;

/** What happened in a run: its log, its counts, and each broken invariant. */
export function newRecord(logFile) {
  const lines = [];
  const counts = {};
  const violations = [];
  const troubles = [];

  function note(text) {
    const line = `${new Date().toISOString().slice(11, 23)} ${text}`;
    lines.push(line);
    if (logFile) appendFileSync(logFile, `${line}\n`);
  }

  return {
    counts,
    violations,
    note,
    lastLines: () => lines.slice(-LINES_SHOWN).join("\n"),
    resetCounts() {
      for (const what of Object.keys(counts)) delete counts[what];
    },
    count(what, detail = "") {
      counts[what] = (counts[what] ?? 0) + 1;
      note(`${what} ${detail}`);
    },
    /** Runs a fault, and remembers until when it troubled this part of the rig. */
    async troubling(part, fault) {
      const trouble = { part, until: Infinity };
      troubles.push(trouble);
      await fault();
      trouble.until = Date.now();
    },
    wasTroubled: (parts, since) => troubles.some(({ part, until }) => parts.includes(part) && until >= since),
    violation(invariant, text) {
      violations.push(`${invariant}: ${text}`);
      note(`VIOLATION ${violations.at(-1)}`);
    },
  };
}
