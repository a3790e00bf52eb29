import { AUDIT_ROUTES } from "./audit";
import { POLICY_ROUTES } from "./policy";

export const ROUTES = [...POLICY_ROUTES, ...AUDIT_ROUTES];
