"use client";

import { usePathname } from "next/navigation";
import type { ReactNode } from "react";
import { SIGN_IN_PAGE } from "@/lib/server/views/constants";
import { LiveUpdates } from "./api/live-updates";
import { Shell } from "./shell";

/** The page for signing in has no shell, since all that the shell shows needs a session. */
export function Frame({ children }: { children: ReactNode }) {
  if (usePathname() === SIGN_IN_PAGE) return children;
  return (
    <LiveUpdates>
      <Shell>{children}</Shell>
    </LiveUpdates>
  );
}
