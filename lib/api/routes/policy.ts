import type { Route } from "../route";

export const POLICY_ROUTES: Route[] = [];
