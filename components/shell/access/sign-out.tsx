import { useMutation } from "@tanstack/react-query";
import { LogOut } from "lucide-react";
import { Button } from "@/components/ui/button";
import { SIGN_IN_PAGE } from "@/lib/server/views/constants";
import { useSession } from "../api/queries";
import { posting, request } from "../api/request";
import { useHasNoRole } from "./no-role";

/** Someone who may view nothing has no session to show, and may well want to be someone else. */
export function SignOut() {
  const session = useSession().data;
  const hasNoRole = useHasNoRole();
  const signOut = useMutation({
    mutationFn: () => request("/sign-out", posting({})),
    onSuccess: () => window.location.assign(SIGN_IN_PAGE),
  });
  if (!session?.hasSignIn && !hasNoRole) return null;
  const label = session ? `Sign out ${session.user}` : "Sign out";
  return (
    <Button variant="icon" aria-label={label} title={label} onClick={() => signOut.mutate()}>
      <LogOut />
    </Button>
  );
}
