/** Reads back what `urls.bundle`, `urls.cluster` and `urls.deployment` write. */

export interface PathProps {
  params: Promise<{ path: string[] }>;
}

function decoded(segment: string) {
  try {
    return decodeURIComponent(segment);
  } catch {
    return segment;
  }
}

export const idIn = (segments: string[]) => segments.map(decoded).join("/");

/** A BundleDeployment that was written by hand may name no workspace, and a bundle or a workspace may be called "on". */
export function placeIn(path: string[]): { bundle: string; cluster?: string } {
  const at = path.length === 5 ? 2 : 1;
  if (path.length < 3 || path[at] !== "on") return { bundle: idIn(path) };
  return { bundle: idIn(path.slice(0, at)), cluster: idIn(path.slice(at + 1)) };
}
