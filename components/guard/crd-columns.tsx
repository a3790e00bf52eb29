import { Badge } from "@/components/ui/badge";
import type { Column } from "@/components/ui/list/types";
import { formatNumber } from "@/components/ui/text/format";
import { TwoLines } from "@/components/ui/two-lines";
import type { CrdRow } from "@/lib/server/views/guard";
import { crdLook } from "./looks";

export const examplesText = (examples: string[], total = 0) =>
  [...examples, ...(total > examples.length ? ["…"] : [])].join(", ");

/** `isStored` is false for a policy that is only being tried out. */
export const crdColumns = (isStored: boolean): Column<CrdRow>[] => [
  {
    heading: "CRD",
    className: "min-w-48 font-medium wrap-anywhere",
    cell: (row) => <TwoLines below={row.kind}>{row.id}</TwoLines>,
  },
  {
    heading: "Objects",
    needsHeading: true,
    className: "max-w-sm min-w-32 wrap-anywhere",
    cell: ({ objects, examples }) => (
      <TwoLines below={examplesText(examples, objects)}>
        {objects === undefined ? "Unknown" : formatNumber(objects)}
      </TwoLines>
    ),
  },
  {
    heading: "Deletion",
    className: "min-w-40",
    cell: (row) => (
      <TwoLines below={row.why}>
        <Badge {...crdLook(row, isStored)} />
      </TwoLines>
    ),
  },
];
