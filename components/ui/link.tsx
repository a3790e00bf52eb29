"use client";

import NextLink from "next/link";
import { useRouter } from "next/navigation";
import type { ComponentProps } from "react";
import { awaitedUrlWrite } from "./url-writes";

type Props = Omit<ComponentProps<typeof NextLink>, "prefetch" | "onNavigate" | "href"> & { href: string };

/** Each page is rendered on request, so a prefetch saves nothing, and would take a connection from the page's data. */
export function Link(props: Props) {
  const router = useRouter();
  const afterUrlWrite = (event: { preventDefault(): void }) => {
    const write = awaitedUrlWrite();
    if (!write) return;
    event.preventDefault();
    void write.then(() => router.push(props.href));
  };
  return <NextLink {...props} prefetch={false} onNavigate={afterUrlWrite} />;
}
