import { readPolicies } from "@/lib/admission/guard/admission";
import { decideAttempt } from "@/lib/admission/guard/decide";
import { policyOf } from "@/lib/admission/guard/policy";
import { actionOn, NO_FLEET, planAttempt } from "@/lib/analysis/pending/attempt-plans";
import { counted } from "@/lib/base/collections";
import { InputError, messageOf } from "@/lib/base/errors";
import { readCluster } from "@/lib/cluster/downstream";
import { isBlocked } from "@/lib/holds/decisions";
import type { Attempt } from "@/lib/holds/guard-records";
import { ATTEMPTS, isOpen, type NewHold } from "@/lib/holds/records";
import type { RecoveryChoice } from "@/lib/holds/state";
import { whoAmI } from "@/lib/kube/identity";
import { type Connection, connect } from "@/lib/kube/kubeconfig";
import { offersBackup } from "@/lib/plan/undo";
import { termsForDays, withRecoveryTerms } from "@/lib/policy/recovery";
import { DEFAULT_COUNTDOWN_SECONDS, LONGEST_COUNTDOWN_SECONDS } from "@/lib/policy/terms";
import { defineCommand, type Flags, valueFlag } from "./command";
import { KUBECONFIG_OPTIONS } from "./options";
import { choiceIn, FOR_GOOD, RECOVERY_OPTIONS } from "./recovery-choice";
import { planLines } from "./report-text";
import { confirmed, parseWhole, print } from "./run";
import { CONFIRM_OPTIONS } from "./webhook-install";

const APPROVE_OPTIONS = {
  ...KUBECONFIG_OPTIONS,
  ...CONFIRM_OPTIONS,
  reason: { ...valueFlag("Why, for the audit log"), default: "Approved at the command line" },
  ...RECOVERY_OPTIONS,
  countdown: { ...valueFlag("Seconds to wait before data is deleted"), default: String(DEFAULT_COUNTDOWN_SECONDS) },
};

async function planOf({ client, context }: Connection, attempt: Attempt, recovery: RecoveryChoice | undefined) {
  const terms = recovery === "none" ? FOR_GOOD : termsForDays(policyOf(await readPolicies(client)).recoveryDays);
  return withRecoveryTerms(
    planAttempt({ fleet: NO_FLEET, cluster: context }, attempt, await readCluster(client)),
    terms,
  );
}

function outcomeOf({ status }: NewHold) {
  if (status && isBlocked(status)) throw new InputError("Someone has blocked it, so nothing was deleted.");
  if (status?.phase === "Held" && status.lapsed === status.decisions?.at(-1)?.sequence)
    throw new InputError(status.message);
  return status?.phase === "Deleted"
    ? "It is approved, and was carried out."
    : `It is approved. ${status?.message ?? "The guard will record the outcome"}.`;
}

async function run({ attempt: name, ...values }: Flags<typeof APPROVE_OPTIONS> & { attempt: string }) {
  const recovery = choiceIn(values);
  const seconds = parseWhole("--countdown", values.countdown, 0, LONGEST_COUNTDOWN_SECONDS);
  const connection = connect(values);
  const { client, context } = connection;
  const attempt = await client.find(ATTEMPTS, { name });
  if (!attempt || !isOpen(attempt)) throw new InputError(`No attempt ${name} is pending on ${context}.`);
  const plan = await planOf(connection, attempt, recovery);
  print(planLines([plan]).join("\n"));
  if (values.backup && !offersBackup(plan)) throw new InputError("This plan offers no backup, so leave out --backup.");
  if (values["dry-run"]) return 0;
  if (!values.yes && !(await confirmed(`Type "yes" to ${actionOn(attempt.spec)}: `)))
    throw new InputError("Nothing was approved. To approve without being asked, pass --yes.");
  const given = { verdict: "approve", by: await whoAmI(connection), reason: values.reason, recovery } as const;
  const countdownSeconds = plan.risk === "data-loss" ? seconds : 0;
  if (countdownSeconds) print(`It starts in ${counted(countdownSeconds, "second")}. Until then, Ctrl-C stops it.`);
  const failed = (error: unknown) => {
    throw new InputError(`The approval could not be carried out: ${messageOf(error)}`);
  };
  const { carriedOut } = await decideAttempt(client, attempt, given, { plans: [plan], countdownSeconds }).catch(failed);
  print(outcomeOf(await carriedOut.catch(failed)));
  return 0;
}

export const guardApprove = defineCommand({
  name: "approve",
  summary: "Carry out a deletion that the guard refused",
  positionals: { attempt: "The attempt's name. To list them: kubectl get attempts.holdfast.internal" },
  flags: APPROVE_OPTIONS,
  run,
});
