import { pino } from "pino";

export type Log = (line: string, fields?: object) => void;

export const LOG_FORMATS = ["text", "json"] as const;
export type LogFormat = (typeof LOG_FORMATS)[number];

interface Output {
  write(text: string): unknown;
}

/** Text from a user or a cluster must not be able to start a line of its own, or move a terminal's cursor. */
const oneLine = (text: string) => text.replace(/[\p{Cc}\p{Zl}\p{Zp}]+/gu, " ");

export function logOf(format: LogFormat, role: string, output: Output = process.stdout): Log {
  if (format === "text") return (line) => void output.write(`${new Date().toISOString()} ${oneLine(line)}\n`);
  const logger = pino(
    { base: { role }, timestamp: pino.stdTimeFunctions.isoTime, formatters: { level: (level) => ({ level }) } },
    output,
  );
  return (line, fields = {}) => logger.info(fields, line);
}
