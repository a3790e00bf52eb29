import type { List } from "@/lib/server/views/fleet";

export const lastPage = ({ matched, pageSize }: Pick<List<unknown>, "matched" | "pageSize">) =>
  Math.max(1, Math.ceil(matched / pageSize));

export function paginate<Row>(rows: Row[], wanted: number, pageSize: number): List<Row> {
  const matched = rows.length;
  const page = Math.min(Math.max(wanted, 1), lastPage({ matched, pageSize }));
  return { rows: rows.slice((page - 1) * pageSize, page * pageSize), total: matched, matched, page, pageSize };
}
