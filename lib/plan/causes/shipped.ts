import { someOf } from "@/lib/base/collections";
import type { KubeObject } from "@/lib/kube/object";
import { described } from "../object-outcomes";
import type { Cause, Plan } from "../types";

const SHIPPED_OBJECT_DELETED = "shipped-object-deleted";

/** Whether another plan of the same change sets this one off, by deleting one of Fleet's own objects. */
export const isSetOff = ({ cause }: Plan) => cause.code === SHIPPED_OBJECT_DELETED;

/** It keeps the key of the plan that deletes the objects, so that both are shown and decided together. */
export const shippedCause = ({ cause, action, bundle }: Plan, deleted: KubeObject[]): Cause => ({
  ...cause,
  code: SHIPPED_OBJECT_DELETED,
  text: `${cause.isInstall ? "Installing" : action === "upgrade" ? "The new version of" : "Uninstalling"} ${bundle} deletes ${someOf(deleted.map(described))}, and Fleet then removes this`,
});
