import { useMutation, useQuery } from "@tanstack/react-query";
import type { Comparison } from "@/lib/drift/types";
import type {
  EditableObject,
  EditableRow,
  Product,
  VersionReport,
  Versions,
  WhatIfReport,
  WhatIfRequest,
} from "@/lib/server/views/upgrades";
import { apiUrl, withParams } from "../navigation/urls";
import { get, useList, useSteadyQuery } from "./queries";
import { posting, request } from "./request";

export interface VersionChoice {
  product: Product;
  version: string;
}

const reportPath = ({ product, version }: VersionChoice, format?: string) =>
  withParams("/versions/report", { [product]: version, format });

export const markdownUrl = (target: VersionChoice) => apiUrl(reportPath(target, "markdown"));

export const usePart = (key: string, part: string) =>
  useSteadyQuery({ ...get<Comparison>(withParams("/upgrades/parts", { key, part })), gcTime: 0 });

export const useVersions = () => useQuery(get<Versions>("/versions"));

export const useVersionReport = (target: VersionChoice) =>
  useSteadyQuery({ ...get<VersionReport>(reportPath(target)), gcTime: 0 });

export const useEditableRows = (q: string) => useList<EditableRow>(withParams("/what-if/objects", { q }));

/** Read once, since a live update must not replace what is being edited. */
export const useReadEditable = () =>
  useMutation({ mutationFn: (id: string) => request<EditableObject>(withParams("/what-if/object", { id })) });

export const useWhatIf = () =>
  useMutation({ mutationFn: (asked: WhatIfRequest) => request<WhatIfReport>("/what-if", posting(asked)) });
