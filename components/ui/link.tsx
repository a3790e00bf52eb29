import NextLink from "next/link";
import type { ComponentProps } from "react";

/** Each page is rendered on request, so a prefetch saves nothing, and would take a connection from the page's data. */
export const Link = (props: Omit<ComponentProps<typeof NextLink>, "prefetch">) => (
  <NextLink {...props} prefetch={false} />
);
