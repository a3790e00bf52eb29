"use client";

import type { ReactNode } from "react";
import { Link } from "@/components/ui/link";
import { LimitedView } from "./access/limited-view";
import { NoRole, useHasNoRole } from "./access/no-role";
import { SignOut } from "./access/sign-out";
import { Banners } from "./banners";
import { Connection } from "./connection";
import { Jump } from "./jump/jump";
import { Logo } from "./logo";
import { MainNav } from "./navigation/main-nav";
import { urls } from "./navigation/urls";
import { Shortcuts } from "./shortcuts";
import { ThemeSwitch } from "./theme-switch";
import { UntilLoaded } from "./until-loaded";

export function Shell({ children }: { children: ReactNode }) {
  const hasNoRole = useHasNoRole();
  return (
    <>
      <header>
        <a href="#main" className="card link fixed top-2 left-2 z-50 px-3 py-2 not-focus:sr-only">
          Skip to content
        </a>
        <div className="border-b bg-surface">
          <div className="page-width flex flex-wrap items-center sm:gap-x-6">
            <Link href={urls.overview}>
              <Logo />
            </Link>
            {!hasNoRole && <MainNav />}
            <div className="flex grow items-center justify-end gap-1 sm:gap-2">
              <Connection />
              {!hasNoRole && <Jump />}
              <ThemeSwitch />
              <Shortcuts />
              <SignOut />
            </div>
          </div>
        </div>
        {!hasNoRole && <Banners />}
        <LimitedView />
      </header>
      <main id="main" tabIndex={-1} className="page-width py-5 outline-none">
        <UntilLoaded>{hasNoRole ? <NoRole /> : children}</UntilLoaded>
      </main>
    </>
  );
}
