import type { AuditRecord } from "@/lib/reporting/audit/types";
import { BYTE_ORDER_MARK, csv } from "../csv";

const COLUMNS = [
  "at",
  "event",
  "about",
  "by",
  "workspaces",
  "clusters",
  "releases",
  "risk",
  "why",
  "cause",
  "fingerprint",
  "policy_before",
  "policy_after",
  "entry",
  "approvals",
  "review",
];

/** One line for each item. */
export async function* asCsv(records: AsyncIterable<AuditRecord>) {
  yield BYTE_ORDER_MARK + csv([COLUMNS]);
  for await (const { id, kind, about, by, workspaces, why, cause, approvals, review, policy, items } of records) {
    yield csv(
      items.map((item) => [
        ...[item.at, kind, about, by],
        ...[workspaces, item.clusters, item.releases].map((names) => names.join(", ")),
        ...[item.risk, why, item.cause ?? cause, item.fingerprint, policy?.before, policy?.after, id],
        approvals && `${approvals.given} of ${approvals.needed}`,
        review,
      ]),
    );
  }
}

export async function* asJson(records: AsyncIterable<AuditRecord>) {
  let separator = "";
  yield '{"entries":[';
  for await (const record of records) {
    yield `${separator}\n${JSON.stringify(record)}`;
    separator = ",";
  }
  yield "\n]}\n";
}
