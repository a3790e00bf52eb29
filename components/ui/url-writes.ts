/**
 * A list's search reaches the URL up to 150 ms after the key. Next.js takes that write for the user's last word, and drops
 * a navigation that began before it. So a link waits for it, and Back then finds the whole search too.
 */
let awaited: Promise<unknown> | undefined;

export function noteUrlWrite(write: Promise<unknown>) {
  const done = write
    .catch(() => {})
    .then(() => {
      if (awaited === done) awaited = undefined;
    });
  awaited = done;
}

export const awaitedUrlWrite = () => awaited;
