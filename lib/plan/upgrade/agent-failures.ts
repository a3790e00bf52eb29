import { isWithin, VERSIONS } from "@/lib/fleet/version";
import { described } from "../object-outcomes";
import type { UpgradeCheck } from "./check";
import { checkConflicts } from "./conflicts";
import { checkStrategies } from "./strategies";

const PLAIN_LOOKUP = '{{ if false }}{{ lookup "" "" "" "" }}{{ end }}';
const LINK = "https://github.com/rancher/fleet/blob/v0.16.1/internal/helmdeployer/lookup.go";

const checkDryRun: UpgradeCheck = ({ upgrade: { rendered, agentVersion, scrub }, outcomes }) => {
  if (!rendered.dryRun) return [];
  const { refusal, isCertain } = rendered.dryRun;
  const cause = `Fleet's agent first makes a dry run in which lookup finds nothing, and the chart refuses that: ${scrub(refusal)}`;
  const since = isWithin(agentVersion, VERSIONS.answeringLookupInDryRun) ? "" : ", with Fleet v0.14.1 or newer,";
  const fix = `Give the chart what it looks up, such as the password that is in use now, through helm.valuesFrom or the chart's value for an existing Secret. Or${since} add a template to the top chart that has only ${PLAIN_LOOKUP}, which makes the dry run answer lookups.`;
  const text = `The upgrade will fail, and change nothing. ${cause}`;
  if (isCertain) return [{ code: "dry-run-fails", risk: "unknown", text, fix, link: LINK }];
  outcomes.doubts.add(
    `The upgrade may fail, since the agent's version is not known. In some versions, ${cause} ${fix}`,
  );
  return [];
};

const checkRefusal: UpgradeCheck = ({ upgrade: { refusal } }) => {
  const text = `The upgrade will fail, and change nothing: the chart refuses to upgrade this release. The rest of this plan is what follows once it does. ${refusal}`;
  const fix = "Do what the chart asks, such as giving it the password that is in use now, and read its upgrade notes.";
  return refusal ? [{ code: "chart-refuses", risk: "unknown", text, fix }] : [];
};

const LOG_POLICY = "helm.sh/hook-output-log-policy";

/** One that asks for its log only when it fails is left out, since no plan can tell that it will. */
const checkHookLogs: UpgradeCheck = ({ upgrade: { agentVersion }, hooks }) => {
  if (isWithin(agentVersion, VERSIONS.ignoringHookLogs)) return [];
  return hooks
    .filter(({ object }) => ["Job", "Pod"].includes(object.kind))
    .filter(({ object }) => /(^|,)\s*hook-succeeded\s*(,|$)/i.test(object.metadata.annotations?.[LOG_POLICY] ?? ""))
    .map(({ object }) => ({
      code: "agent-crashes",
      risk: "unknown",
      text: `The deploy will fail halfway: Fleet's agent crashes when Helm prints the log of the hook ${described(object)}.`,
      fix: `Take the annotation ${LOG_POLICY} off that hook.`,
    }));
};

/** What makes the agent's deploy fail, beyond what the manifests alone show. */
export const checkAgentFailures: UpgradeCheck = (context) =>
  [checkRefusal, checkDryRun, checkHookLogs, checkConflicts, checkStrategies].flatMap((check) => check(context));
