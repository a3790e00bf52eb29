"use client";

import Link from "next/link";
import type { ReactNode } from "react";
import { LimitedSight } from "@/components/access/limited-sight";
import { SignOut } from "@/components/access/sign-out";
import { urls } from "@/components/navigation/urls";
import { Banners } from "./banners";
import { Connection } from "./connection";
import { Logo } from "./logo";
import { MainNav } from "./main-nav";
import { Shortcuts } from "./shortcuts";
import { ThemeSwitch } from "./theme-switch";

export function Shell({ children }: { children: ReactNode }) {
  return (
    <>
      <header>
        <a href="#main" className="card link fixed top-2 left-2 z-50 px-3 py-2 not-focus:sr-only">
          Skip to content
        </a>
        <div className="border-b bg-surface">
          <div className="page-width flex flex-wrap items-center gap-x-6">
            <Link href={urls.overview}>
              <Logo />
            </Link>
            <MainNav />
            <div className="flex grow items-center justify-end gap-2">
              <Connection />
              <ThemeSwitch />
              <Shortcuts />
              <SignOut />
            </div>
          </div>
        </div>
        <Banners />
        <LimitedSight />
      </header>
      <main id="main" tabIndex={-1} className="page-width py-5 outline-none">
        {children}
      </main>
    </>
  );
}
