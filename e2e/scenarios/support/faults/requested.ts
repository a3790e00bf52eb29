import { patiently } from "./patience";

/**
 * The ways in which a refused request can end. `request` sends it, and `isDone` says whether all has gone. Unlike Fleet,
 * whoever asked does not ask again by themselves.
 */
export async function refusedRequest(round, { admin, request, isDone }, what) {
  const askAgain = () =>
    patiently(`a request to be refused: ${what}`, () =>
      request().then(
        () => true,
        (error) => {
          if (/denied the request|failed to delete release/.test(error.message)) return true;
          throw error;
        },
      ),
    );
  round.record.count(`requests: ${what}`);
  round.reach("change");
  // A refusal whose record could not be stored is not pending.
  await patiently(`${what} to be pending`, async () => {
    return (await admin.item()) || ((await askAgain()) && patiently("its item", admin.item, 20_000));
  });
  await admin.shown("approve");
  round.reach("decision");
  return {
    admin,
    isDone,
    askAgain,
    async carriedOut(approval) {
      await admin.seeThrough(approval ?? (await admin.decide("approve")), isDone);
      round.record.count(`approved requests completed: ${what}`);
    },
  };
}
