import "@fontsource-variable/inter";
import "./globals.css";
import type { Metadata } from "next";
import { headers } from "next/headers";
import type { ReactNode } from "react";
import { Frame } from "@/components/shell/frame";
import { Providers } from "@/components/shell/providers";

export const metadata: Metadata = {
  title: { default: "Overview · Holdfast", template: "%s · Holdfast" },
  icons: "/icon.svg",
};

export default async function RootLayout({ children }: { children: ReactNode }) {
  const nonce = (await headers()).get("x-nonce") ?? undefined;
  return (
    // The theme's start-up script sets attributes here before React runs.
    <html lang="en" suppressHydrationWarning>
      <head>
        {/* A browser otherwise asks for the manifest without the session's cookie. */}
        <link rel="manifest" href="/manifest.webmanifest" crossOrigin="use-credentials" />
      </head>
      <body className="bg-page font-sans text-sm text-ink antialiased">
        <Providers nonce={nonce}>
          <Frame>{children}</Frame>
        </Providers>
      </body>
    </html>
  );
}
