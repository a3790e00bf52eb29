"use client";

import { QueryClient, QueryClientProvider } from "@tanstack/react-query";
import { ThemeProvider } from "next-themes";
import { NuqsAdapter } from "nuqs/adapters/next/app";
import { type ReactNode, useState } from "react";

const createClient = () =>
  new QueryClient({
    defaultOptions: {
      // The server may be on loopback, which works while the browser thinks that it is offline.
      queries: { networkMode: "always", retry: false, staleTime: Number.POSITIVE_INFINITY },
      mutations: { networkMode: "always" },
    },
  });

export function Providers({ nonce, children }: { nonce?: string; children: ReactNode }) {
  const [client] = useState(createClient);
  return (
    <ThemeProvider nonce={nonce}>
      <NuqsAdapter>
        <QueryClientProvider client={client}>{children}</QueryClientProvider>
      </NuqsAdapter>
    </ThemeProvider>
  );
}
