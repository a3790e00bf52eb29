import { isWithin, VERSIONS } from "@/lib/fleet/version";
import type { Chart } from "./chart";
import { type RenderStep, stepsIn } from "./dependence";
import { isRefusal } from "./limits";
import type { LookupResolver, Scenario } from "./lookup-resolver";
import { LOOKUP } from "./reads";

/**
 * The agent makes a dry run before each deploy, and goes no further if that fails.
 * https://github.com/rancher/fleet/blob/v0.16.1/internal/helmdeployer/lookup.go
 */

const KEYWORDS = "block break continue define else end false if nil range template true with";
const GO_FUNCTIONS = "and call eq ge gt html index js le len lt ne not or print printf println slice urlquery";
const KNOWN_WORDS = new Set(`${KEYWORDS} ${GO_FUNCTIONS} lookup`.split(" "));

/** The agent parses with no function but `lookup` and Go's own, and passes over a file that has any other. */
const isParsed = (steps: RenderStep[]) =>
  steps.every(({ action }) => (action.code.match(/(?<![\w.$])[A-Za-z_]\w*/g) ?? []).every((it) => KNOWN_WORDS.has(it)));

const isInDefine = ({ blocks }: RenderStep) =>
  blocks.some(({ keyword }) => keyword === "define" || keyword === "block");

/** The versions of Fleet whose dry run answers this chart's lookups, if any do. */
function versionsAnswering({ templates }: Chart) {
  const calls = [...templates]
    .filter(([name, text]) => name.startsWith("templates/") && text.includes("lookup"))
    .map(([name, text]) => stepsIn(name, text))
    .filter(isParsed)
    .flatMap((steps) => steps.filter(({ action }) => LOOKUP.test(action.code)));
  if (!calls.length) return undefined;
  return calls.every(isInDefine) ? VERSIONS.findingLookupInDefines : VERSIONS.answeringLookupInDryRun;
}

/** `accepted` was rendered already. Where its lookups found nothing, that render is this one, and Helm is not run again. */
export async function refusedDryRun(resolver: LookupResolver, accepted: Scenario, chart: Chart, agentVersion?: string) {
  if (!resolver.hasLookedUp) return undefined;
  const answering = versionsAnswering(chart);
  if (answering && isWithin(agentVersion, answering)) return undefined;
  try {
    await resolver.render({ ...accepted, isDryRun: true });
    return undefined;
  } catch (error) {
    if (!isRefusal(error)) throw error;
    return { error, isCertain: !answering || agentVersion !== undefined };
  }
}
