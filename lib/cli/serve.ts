import { parseArgs } from "node:util";
import { startDashboard } from "@/lib/dashboard/start";
import { choiceOf, SOURCE_OPTIONS } from "./options";
import { parsePort, print, untilSignalled } from "./run";

export async function serve(args: string[]) {
  const { values } = parseArgs({ args, options: { ...SOURCE_OPTIONS, port: { type: "string" } } });
  const dashboard = await startDashboard({ ...choiceOf(values), port: parsePort(values.port) });
  print(`Holdfast is at ${dashboard.url}`);
  await untilSignalled();
  await dashboard.stop();
  return 0;
}
