import { someOf } from "@/lib/base/collections";
import { storeOfImage } from "../data-stores/images";
import { STORES } from "../data-stores/table";
import { mountsOf } from "../mounts";
import { described } from "../object-outcomes";
import type { UpgradeCheck, UpgradeFinding } from "./check";
import { type Given, givenTo } from "./credentials";
import { workloadsAmong } from "./successors";

/** The images of these stores make their users and databases only on an empty volume. */
const SET_UP_ONCE = [STORES.postgresql, STORES.mysql, STORES.mariadb, STORES.mongodb, STORES.rabbitmq, STORES.influxdb];

const NAMES_ACCOUNT = /_(USER(NAME)?S?|DB|DATABASES?)$/;
/** Each store has these from the start. */
const BUILT_IN = ["", "postgres", "root", "admin", "mysql"];

export const checkStoreAccounts: UpgradeCheck = (context) =>
  workloadsAmong(context.continued).flatMap(({ before, after }): UpgradeFinding[] => {
    const keepsData = ({ container }: Given) => {
      const store = storeOfImage(container.image ?? "")?.store;
      return store && SET_UP_ONCE.includes(store) && mountsOf(after).some((mount) => mount.container === container);
    };
    const earlier = mountsOf(before).length ? givenTo(context, before, "before") : [];
    const known = [...BUILT_IN, ...earlier.map(({ value }) => value)];
    // One whose old value was not read may be the same.
    const added = givenTo(context, after, "after").filter(
      (given) =>
        NAMES_ACCOUNT.test(given.name) &&
        given.value !== undefined &&
        !known.includes(given.value) &&
        !earlier.some(({ name, value }) => name === given.name && value === undefined) &&
        keepsData(given),
    );
    const [first] = added;
    if (!first || !mountsOf(before).length) return [];
    return [
      {
        code: "data-account",
        risk: "unknown",
        object: first.holder,
        field: first.field,
        hurts: [after],
        text: `${someOf(added.map(({ name }) => name))} of ${described(after)} names a user or database that it did not before. Its image makes those only on an empty volume.`,
        fix: "Create that user or database in the running store first, and then approve.",
      },
    ];
  });
