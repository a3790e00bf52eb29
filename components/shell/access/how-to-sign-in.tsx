import { SIGN_IN_PAGE } from "@/lib/server/views/constants";
import { useSession } from "../api/queries";
import { withParams } from "../navigation/urls";

export function HowToSignIn() {
  if (useSession().data?.hasSignIn === false)
    return "Open the URL that Holdfast printed when it started. It changes with each start.";
  return (
    <a className="link font-medium" href={withParams(SIGN_IN_PAGE, { next: location.pathname + location.search })}>
      Sign in again
    </a>
  );
}
