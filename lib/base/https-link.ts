/** A stored plan is read back from a cluster, so its links are shown only if they lead to a web page. */
export function httpsLink(link: string | undefined): string | undefined {
  return link?.startsWith("https://") && URL.canParse(link) ? new URL(link).href.replaceAll("|", "%7C") : undefined;
}
