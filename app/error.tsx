"use client";

import { Failed } from "@/components/ui/list/failed";

export default function PageError({ error, reset }: { error: Error; reset: () => void }) {
  return <Failed what="this page" message={error.message} onRetry={reset} as="h1" />;
}
