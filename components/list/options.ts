import type { Filter } from "./types";

export const optionsOf = (looks: Record<string, { label: string }>): Filter["options"] =>
  Object.entries(looks).map(([value, { label }]) => ({ value, label }));
