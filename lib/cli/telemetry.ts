import { InputError } from "@/lib/base/errors";
import { LOG_FORMATS, logOf } from "@/lib/base/log";
import { createTelemetry, type Telemetry } from "@/lib/base/telemetry";
import { maskedShapes, maskedShapesIn } from "@/lib/masking/text";
import { valueFlag } from "./command";

export const TELEMETRY_OPTIONS = {
  "health-port": valueFlag("Serve /healthz, /readyz and /metrics on this port"),
  "log-format": valueFlag("text or json. Default: text"),
};

export function wholeNumber(flag: string, text: string, least: number, most: number) {
  if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
  throw new InputError(`${flag} takes a number from ${least} to ${most}, not "${text}".`);
}

export function telemetryOf(
  { "health-port": port, "log-format": given = "text" }: { "health-port"?: string; "log-format"?: string },
  role: "dashboard" | "gate" | "guard",
): Telemetry {
  const format = LOG_FORMATS.find((known) => known === given);
  if (!format) throw new InputError(`--log-format takes ${LOG_FORMATS.join(" or ")}, not "${given}".`);
  const healthPort = port === undefined ? undefined : wholeNumber("--health-port", port, 0, 65_535);
  const log = logOf(format, role);
  return createTelemetry((line, fields) => log(maskedShapes(line), maskedShapesIn(fields)), healthPort);
}
