/**
 * A list's search reaches the URL up to 150 ms after the key. Next.js takes that write for the user's last word, and drops
 * a navigation that began before it. And until it has rendered that URL, it can put the one before back, where Back would
 * find it. So a link waits for both.
 */
const LONGEST_WAIT_MS = 3_000;
const LOOK_EVERY_MS = 10;

let awaited: Promise<unknown> | undefined;
let rendered = "";

export function noteRenderedSearch(search: string) {
  rendered = search;
}

export function noteUrlWrite(write: Promise<URLSearchParams>) {
  const { pathname } = location;
  const done = write
    .then(async (search) => {
      const isBehind = () => awaited === done && location.pathname === pathname && rendered !== search.toString();
      for (const until = Date.now() + LONGEST_WAIT_MS; isBehind() && Date.now() < until; )
        await new Promise((resolve) => setTimeout(resolve, LOOK_EVERY_MS));
    })
    .catch(() => {})
    .then(() => {
      if (awaited === done) awaited = undefined;
    });
  awaited = done;
}

export const awaitedUrlWrite = () => awaited;
