import { parseArgs } from "node:util";
import { SIGN_IN_OPTIONS, signInOf } from "@/lib/server/access/settings";
import { startDashboard } from "@/lib/server/start";
import { choiceOf, SOURCE_OPTIONS } from "./options";
import { parsePort, print, untilSignalled } from "./run";
import { TELEMETRY_OPTIONS, telemetryOf } from "./telemetry";

const OPTIONS = {
  ...SOURCE_OPTIONS,
  ...SIGN_IN_OPTIONS,
  ...TELEMETRY_OPTIONS,
  host: { type: "string" },
  port: { type: "string" },
  "read-only": { type: "boolean" },
} as const;

export async function serve(args: string[]) {
  const { values } = parseArgs({ args, options: OPTIONS });
  const signIn = signInOf(values, process.env);
  const telemetry = telemetryOf(values, "dashboard");
  const port = parsePort(values.port);
  const dashboard = await startDashboard({
    ...choiceOf(values),
    port,
    signIn,
    telemetry,
    isReadOnly: values["read-only"],
  });
  // The URL of a dashboard with no sign-in carries its token, which is not for a log.
  if (signIn) telemetry.log(`Holdfast listens at ${dashboard.url} for ${signIn.publicUrl}`);
  else print(`Holdfast is at ${dashboard.url}`);
  await untilSignalled();
  await dashboard.stop();
  return 0;
}
