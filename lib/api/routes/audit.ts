import type { Route } from "../route";

export const AUDIT_ROUTES: Route[] = [];
