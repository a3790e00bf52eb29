export function signal() {
  let give;
  const given = new Promise((resolve) => {
    give = resolve;
  });
  return { given, give };
}

/** Whether a request is a step of the subject's hold, or of a decision on it. */
export const isWriteOf = (subject, { method, path, body }) =>
  method !== "GET" &&
  !/auditentries|notifications/.test(path) &&
  subject.marks().some((mark) => (path + body).includes(mark));

/** Holds up the first request that matches until `letGo`, to bring about one order of a race. `arrived` gives that request. */
export function stall({ traps }, matches) {
  const [arrival, leave] = [signal(), signal()];
  async function trap(request) {
    if (!matches(request)) return;
    traps.delete(trap);
    arrival.give(request);
    return leave.given;
  }
  traps.add(trap);
  return { arrived: arrival.given, letGo: leave.give };
}

/** At `after`, the API server has taken the write, and its sender has yet to hear so. */
export const stallWrite = (rig, subject, pattern, moment = "before") =>
  stall(
    rig,
    (request) =>
      request.moment === moment &&
      isWriteOf(subject, request) &&
      pattern.test(`${request.method} ${request.path} ${request.body}`),
  );
