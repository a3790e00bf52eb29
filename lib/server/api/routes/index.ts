import type { FleetMonitor } from "../../dashboard/fleet-monitor";
import type { RateLimits } from "../limits";
import { AUDIT_ROUTES } from "./audit";
import { DRIFT_ROUTES } from "./drift";
import { eventsRoute } from "./events";
import { FLEET_ROUTES } from "./fleet";
import { FORECAST_ROUTES } from "./forecasts";
import { FREEZE_ROUTES } from "./freezes";
import { GUARD_ROUTES } from "./guard";
import { INTO_GIT_ROUTES } from "./into-git";
import { MATRIX_ROUTES } from "./matrix";
import { NAVIGATION_ROUTES } from "./navigation";
import { PENDING_ROUTES } from "./pending";
import { POLICY_ROUTES } from "./policy";
import { RECEIPT_ROUTES } from "./receipts";
import { RECOVERY_ROUTES } from "./recovery";
import { RELEASE_ROUTES } from "./releases";
import { reportRoutes } from "./reports";
import { REVERT_ROUTES } from "./revert";
import { reviewSourcesRoute } from "./review-sources";
import { REVIEW_ROUTES } from "./reviews";
import { sessionRoute } from "./session";
import { TRIAL_ROUTES } from "./trial";

export const routesOf = ({
  limits,
  hasSignIn,
  monitor,
}: {
  limits: RateLimits;
  hasSignIn: boolean;
  monitor: FleetMonitor;
}) => [
  sessionRoute(hasSignIn),
  eventsRoute(limits),
  ...FLEET_ROUTES,
  ...PENDING_ROUTES,
  ...NAVIGATION_ROUTES,
  ...reportRoutes(monitor),
  ...RECEIPT_ROUTES,
  ...RECOVERY_ROUTES,
  ...FORECAST_ROUTES,
  reviewSourcesRoute,
  ...DRIFT_ROUTES,
  ...INTO_GIT_ROUTES,
  ...REVERT_ROUTES,
  ...RELEASE_ROUTES,
  ...MATRIX_ROUTES,
  ...GUARD_ROUTES,
  ...POLICY_ROUTES,
  ...FREEZE_ROUTES,
  ...REVIEW_ROUTES,
  ...AUDIT_ROUTES,
  ...TRIAL_ROUTES,
];
