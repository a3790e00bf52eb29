import { holdTypeOf } from "@/lib/holds/records";
import type { KubeClient } from "@/lib/kube/client";
import type { HoldStore } from "./executor";

const refuseEffect: HoldStore["perform"] = async (effect) => {
  throw new Error(`This process cannot ${effect.do}`);
};

/** Holds as they are stored on one cluster. A webhook's transitions have no effects, and nor have a block's. */
export const holdStoreOn = (client: KubeClient, perform = refuseEffect): HoldStore => ({
  now: Date.now,
  read: (hold) => client.find(holdTypeOf(hold), hold.metadata),
  write: (hold) =>
    hold.metadata.resourceVersion ? client.update(holdTypeOf(hold), hold) : client.create(holdTypeOf(hold), hold),
  perform,
});
