import { apiUrl, type Params, urls, withParams } from "@/components/shell/navigation/urls";

export const entryUrl = (id: string, params?: Params) =>
  withParams(`${urls.audit()}/${encodeURIComponent(id)}`, params);

export const exportUrl = (params: Params) => apiUrl(withParams(`${urls.audit()}/export`, params));
