export function signal() {
  let give;
  const given = new Promise((resolve) => {
    give = resolve;
  });
  return { given, give };
}

/** Keeps Holdfast's matching writes about a release from the API server until `letGo`, to bring about one order of a race. */
export function stallWrite({ traps }, release, matches) {
  const [arrival, leave] = [signal(), signal()];
  async function trap(write) {
    if (write.moment !== "before" || !release.isIn(write) || !matches(write)) return;
    arrival.give();
    await leave.given;
  }
  traps.add(trap);
  return {
    arrived: arrival.given,
    letGo() {
      traps.delete(trap);
      leave.give();
    },
  };
}
