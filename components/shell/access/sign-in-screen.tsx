"use client";

import { useMutation, useQuery } from "@tanstack/react-query";
import { CircleAlert } from "lucide-react";
import { useSearchParams } from "next/navigation";
import { type FormEvent, useState } from "react";
import { Button, buttonClass } from "@/components/ui/button";
import { Callout } from "@/components/ui/callout";
import { TextField } from "@/components/ui/text-field";
import type { SignedIn, SignInWays } from "@/lib/server/views/access";
import { get } from "../api/queries";
import { hasStatus, posting, request } from "../api/request";
import { Logo } from "../logo";
import { apiUrl, withParams } from "../navigation/urls";

const NO_SIGN_IN = "This dashboard has no sign-in. Open the URL that Holdfast printed when it started.";

export function SignInScreen() {
  const next = useSearchParams().get("next") ?? undefined;
  const { data: ways, error } = useQuery(get<SignInWays>("/sign-in"));
  const [token, setToken] = useState("");
  const signIn = useMutation({
    mutationFn: () => request<SignedIn>("/sign-in", posting({ token, next })),
    onSuccess: ({ location }) => window.location.assign(location),
  });
  const problem = signIn.error?.message ?? ways?.failure ?? (hasStatus(error, 404) ? NO_SIGN_IN : error?.message);
  const submit = (event: FormEvent) => {
    event.preventDefault();
    signIn.mutate();
  };
  return (
    <main className="mx-auto max-w-sm space-y-3 px-4 pt-[15vh]">
      <Logo />
      <div className="card space-y-4 p-5">
        <h1 className="text-lg font-semibold tracking-tight">Sign in</h1>
        {problem && (
          <Callout role="alert" tone="danger" icon={CircleAlert}>
            {problem}
          </Callout>
        )}
        {ways?.oidc && (
          <a className={`${buttonClass("primary")} w-full`} href={apiUrl(withParams("/sign-in/oidc", { next }))}>
            Continue with {ways.oidc}
          </a>
        )}
        {ways && ways.tokens.length > 0 && (
          <form className={`space-y-3 ${ways.oidc ? "border-t pt-4" : ""}`} onSubmit={submit}>
            <TextField
              required
              type="password"
              label={`${ways.tokens.join(" or ")} token`}
              value={token}
              onChange={setToken}
            />
            <Button
              type="submit"
              className="w-full"
              variant={ways.oidc ? "secondary" : "primary"}
              disabled={signIn.isPending || signIn.isSuccess}
            >
              Sign in with this token
            </Button>
          </form>
        )}
      </div>
      <p className="text-xs text-muted">What you may see and decide is set by the management cluster's roles.</p>
    </main>
  );
}
