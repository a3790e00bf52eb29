export const optionsOf = (looks: Record<string, { label: string }>) =>
  Object.entries(looks).map(([value, { label }]) => ({ value, label }));
