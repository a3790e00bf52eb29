/** Each caller gets a reading that began after it asked. One is under way at a time, and all who ask meanwhile share the next. */
export function sharedReading<T>(read: () => Promise<T>) {
  let current: Promise<unknown> = Promise.resolve();
  let next: Promise<T> | undefined;
  return () => {
    next ??= current.then(() => {
      next = undefined;
      const reading = read();
      current = reading.catch(() => {});
      return reading;
    });
    return next;
  };
}
