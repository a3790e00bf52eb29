import { createHash } from "node:crypto";
import type * as fleet from "@/lib/fleet/types";
import { BUNDLE_DEPLOYMENTS, BUNDLES } from "@/lib/fleet/types";
import type { Resource } from "@/lib/kube/object";

export type Options = fleet.DeploymentOptions & {
  serviceAccount?: string;
  helm?: { chart?: string; takeOwnership?: boolean; maxHistory?: number };
};

export type BundleTarget = fleet.BundleTarget & Options;

export interface Bundle extends Omit<fleet.Bundle, "spec"> {
  spec: Options &
    Omit<NonNullable<fleet.Bundle["spec"]>, "targets"> & {
      targets?: BundleTarget[];
      valuesHash?: string;
      rolloutStrategy?: { maxUnavailable?: number | string };
    };
}

export interface Deployment extends Omit<fleet.BundleDeployment, "spec"> {
  spec: NonNullable<fleet.BundleDeployment["spec"]> & { options?: Options; stagedOptions?: Options };
}

export const BUNDLE_TYPE = BUNDLES as Resource<Bundle>;
export const DEPLOYMENT_TYPE = BUNDLE_DEPLOYMENTS as Resource<Deployment>;

export const sha256 = (text: string) => createHash("sha256").update(text).digest("hex");
