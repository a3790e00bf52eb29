import { LRUCache } from "lru-cache";
import pLimit from "p-limit";
import { FLEET_GROUP } from "@/lib/fleet/types";
import { EVERY_WORKSPACE } from "@/lib/fleet/workspaces";
import type { KubeClient } from "@/lib/kube/client";
import { GROUP } from "@/lib/kube/holdfast-group";
import { isAllowed, type UserInfo } from "@/lib/kube/identity";
import { PERMISSIONS, type Permission, type Visitor } from "@/lib/policy/visitor";

/** How long a reader keeps a permission that was taken away. A write always asks anew. */
export const REMEMBERED_MS = 30_000;
const PARALLEL_REVIEWS = 16;
const ALL: Permission[] = [...PERMISSIONS, "deploy"];

const attributesOf = (permission: Permission, namespace: string) =>
  permission === "deploy"
    ? { verb: "create", group: FLEET_GROUP, resource: "bundles", namespace }
    : { verb: permission, group: GROUP, resource: "workspaces", namespace };

/** Asks the API server what a user may do in each workspace. */
export class Permissions {
  private readonly known = new LRUCache<string, Visitor>({ max: 1_000, ttl: REMEMBERED_MS });
  private readonly limit = pLimit(PARALLEL_REVIEWS);

  constructor(
    private readonly client: KubeClient,
    private readonly workspaces: () => string[],
  ) {}

  async of(user: UserInfo, { anew }: { anew: boolean }): Promise<Visitor> {
    const workspaces = this.workspaces();
    const key = JSON.stringify([user, workspaces]);
    const known = !anew && this.known.get(key);
    if (known) return known;
    const visitor = await this.ask(user, workspaces);
    this.known.set(key, visitor);
    return visitor;
  }

  private async ask(user: UserInfo, workspaces: string[]): Promise<Visitor> {
    const granted = new Set<string>();
    const has = (permission: Permission, workspace: string) =>
      granted.has(`${permission} ${EVERY_WORKSPACE}`) || granted.has(`${permission} ${workspace}`);
    const review = (permissions: Permission[], places: string[]) =>
      Promise.all(
        places.flatMap((place) =>
          permissions
            .filter((permission) => !has(permission, place))
            .map(async (permission) => {
              if (await this.limit(isAllowed, this.client, user, attributesOf(permission, place)))
                granted.add(`${permission} ${place}`);
            }),
        ),
      );
    await review(ALL, [EVERY_WORKSPACE]);
    await review(["view"], workspaces);
    await review(
      ALL,
      workspaces.filter((workspace) => has("view", workspace)),
    );
    return {
      user: user.username,
      may: (permission, workspace) => has("view", workspace) && has(permission, workspace),
    };
  }
}
