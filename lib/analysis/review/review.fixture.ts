import { shop, sourceWith, textOf, web } from "../forecast/what-if/what-if.fixture";
import { planReview } from "./plan";

export const INFRA = "fleet-default/infra";
export const PROD_1 = "fleet-default/prod-1";

export const renamed = (bundle, name) => ({ ...bundle, metadata: { ...bundle.metadata, name } });

/** `fleet apply` puts nothing between the Bundles that it prints. */
export const printed = (bundles) => bundles.map(textOf).join("");

export const reviewed = (bundles = [shop(), web()], source = sourceWith()) =>
  planReview(source, { gitRepos: [{ id: INFRA, bundles: printed(bundles) }] });
