export const isApplier = (manager = "") => /^(fleetagent|helm)$/.test(manager);
