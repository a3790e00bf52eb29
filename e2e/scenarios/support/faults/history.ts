import { HOLDS, UPGRADE_HOLDS } from "@/lib/holds/records";
import { persistently } from "./patience";

const OF_A_HOLD = /\/(holds|attempts)\//;

/** Checks what holds and attempts say. `goingWith` gives the objects that were approved along with a held one. */
export function watchHistory({ client, traps }, record, goingWith) {
  const reported = new Set();
  function report(text) {
    if (!reported.has(text)) record.violation("false history", text);
    reported.add(text);
  }

  /** A moment later it might have become true, so this looks before the write is stored. Terminating is not gone. */
  traps.add(async ({ method, moment, path, body, source }) => {
    if (method !== "PUT" || moment !== "before" || !OF_A_HOLD.test(path) || !body.includes('"kind":"deleted"')) return;
    const { spec, status } = JSON.parse(body);
    if (status.events.at(-1).kind !== "deleted") return;
    const { target } = spec;
    for (const one of [{ source, type: target, address: target, uid: target.uid }, ...goingWith(target.uid)]) {
      const live = await one.source.find(one.type, one.address).catch(() => undefined);
      if (live?.metadata.uid === one.uid)
        report(`${target.name} is called deleted, while ${one.type.kind} ${one.address.name} exists`);
    }
  });

  return {
    /** The gate is never lifted here, so a history that says so is wrong. An upgrade's goes with its deployment. */
    async check() {
      for (const type of [HOLDS, UPGRADE_HOLDS])
        for (const { spec, status } of await persistently("the history", () => client.list(type)))
          for (const { at, text } of status.events.filter(({ text }) => text.includes("with no decision")))
            report(`${spec.target.name} at ${at}: ${text}`);
    },
  };
}
