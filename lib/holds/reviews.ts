import { API } from "@/lib/kube/holdfast-group";
import { type KubeObject, resource } from "@/lib/kube/object";
import type { Risk } from "@/lib/plan/types";
import type { Ahead } from "./records";

/** The plans for a checkout that has not been merged. docs/reference/review.md describes the format, which later versions must open. */

/** Its plans and diffs are large, so they are in the PlanSet of the same name. */
export interface Review extends KubeObject {
  spec: {
    /** Who last sent it, and when. */
    by: string;
    at: string;
    headline: string;
    risk: Risk;
    /** A viewer needs all of them. */
    workspaces: string[];
    gitRepos: string[];
    clusterCount: number;
    /** Each GitRepo as it was then. */
    reposBefore: Record<string, Ahead["repoBefore"]>;
    commit?: string;
    title?: string;
    url?: string;
    notes?: string[];
  };
}

export const REVIEWS = resource<Review>(API, "Review", "reviews");
