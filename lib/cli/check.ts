import { objectsToApply, referenceIn } from "@/lib/analysis/forecast/what-if/input";
import { exitStatusOf, type Report } from "@/lib/analysis/pending/report";
import { groupBy } from "@/lib/base/collections";
import { InputError } from "@/lib/base/errors";
import { headlineOf } from "@/lib/plan/headline";
import { PRODUCTS } from "@/lib/server/views/constants";
import { SERVER_OPTIONS, serverIn } from "./api-client";
import { type Change, type Checker, ownChecker, serverChecker } from "./checker";
import { defineCommand, type Flags, repeatedFlag, switchFlag } from "./command";
import { commentText } from "./comment";
import { isStandardInput, read } from "./files";
import { limitNotes, printReport, withLimits, workspacesSeenBy } from "./limited-view";
import { choiceOf, REPORT_OPTIONS } from "./options";
import { reportText } from "./report-text";
import { reportVersion } from "./version-check";
import { reportWhatIf } from "./what-if-check";

const OPTIONS = {
  ...REPORT_OPTIONS,
  ...SERVER_OPTIONS,
  "to-rancher": { ...repeatedFlag(""), describe: "Print what an upgrade to this version of Rancher would delete" },
  "to-fleet": { ...repeatedFlag(""), describe: "Print what an upgrade to this version of Fleet would delete" },
  markdown: switchFlag("Print Markdown, for a pull request or a change ticket"),
  apply: repeatedFlag("Print what applying the objects in this file would delete. - is standard input"),
  delete: repeatedFlag("Print what deleting the object KIND/NAMESPACE/NAME would delete"),
};

/** A mistake in a file or a name is told here, in the same words whoever plans the change. */
async function changeIn(files: string[], deletions: string[]): Promise<Change> {
  if (files.filter(isStandardInput).length > 1) throw new InputError("Standard input can be applied only once.");
  for (const name of deletions) referenceIn(name);
  const parse = (text: string) => ({ text, objects: objectsToApply(text) });
  return { files: await Promise.all(files.map((file) => read(file, parse))), deletions };
}

function pendingHeadline({ plans, unread }: Report) {
  const [worst, ...others] = groupBy(plans, ({ cause }) => cause.key).values();
  if (!worst) return unread.length ? "Nothing is pending in what could be read" : "Nothing is pending";
  return others.length
    ? `${others.length + 1} changes are pending. The worst: ${headlineOf(worst)}`
    : headlineOf(worst);
}

async function pendingComment(checker: Checker, report: Report, workspaces: string[] | undefined) {
  const diffs = await checker.diffs(report.plans);
  return commentText({ ...report, headline: pendingHeadline(report), notes: limitNotes(workspaces), diffs });
}

function questionIn(values: Flags<typeof OPTIONS>) {
  const { apply = [], delete: deletions = [] } = values;
  const targets = PRODUCTS.flatMap((product) =>
    (values[`to-${product}`] ?? []).map((version) => ({ product, version })),
  );
  const [target] = targets;
  const isWhatIf = apply.length + deletions.length > 0;
  if (targets.length > 1) throw new InputError("Name one version, with either --to-fleet or --to-rancher");
  if (target && isWhatIf)
    throw new InputError("Check an upgrade and a change one at a time: --apply and --delete do not go with a version");
  if (values.markdown && values.json) throw new InputError("--markdown does not go with --json");
  return { target, readChange: isWhatIf ? () => changeIn(apply, deletions) : undefined };
}

async function run(values: Flags<typeof OPTIONS>) {
  const { json, markdown, "allow-unread": allowUnread = false } = values;
  const output = { json, markdown, allowUnread };
  const { target, readChange } = questionIn(values);
  const server = serverIn(values);
  const change = await readChange?.();
  const checker = server ? serverChecker(server) : await ownChecker(choiceOf(values));
  try {
    if (target) return reportVersion(withLimits(await checker.version(target), await workspacesSeenBy(server)), output);
    if (change) {
      const found = withLimits(await checker.whatIf(change), await workspacesSeenBy(server));
      return reportWhatIf({ ...found, ...(markdown && { diffs: await checker.diffs(found.plans) }) }, output);
    }
    const report = await checker.pending();
    const workspaces = await workspacesSeenBy(server);
    if (markdown) console.log(await pendingComment(checker, report, workspaces));
    else printReport(report, reportText(report), { json, workspaces });
    return exitStatusOf(report, allowUnread);
  } finally {
    checker.close();
  }
}

export const check = defineCommand({
  name: "check",
  summary: "Print what is about to be deleted, or what an upgrade or an edit would delete",
  flags: OPTIONS,
  details: "It changes nothing. Exit status: 0 no harm, 1 harm or an unknown outcome, 2 could not tell.",
  run,
});
