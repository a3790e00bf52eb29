"use client";

import { Milestone } from "lucide-react";
import { parseAsString, useQueryStates } from "nuqs";
import { useVersions, type VersionChoice } from "@/components/shell/api/upgrade-queries";
import { Failed } from "@/components/ui/list/failed";
import { Loading } from "@/components/ui/list/loading";
import { Placeholder } from "@/components/ui/placeholder";
import { PRODUCTS } from "@/lib/server/views/constants";
import { UpgradesFrame } from "../detail/upgrades-frame";
import { TargetForm } from "./target-form";
import { VersionResult } from "./version-result";

const WHAT = "the running versions";
const PARAMS = { rancher: parseAsString, fleet: parseAsString };

export function VersionsScreen() {
  const { data, error, refetch } = useVersions();
  const [asked, setAsked] = useQueryStates(PARAMS, { history: "push" });
  const product = PRODUCTS.find((one) => asked[one]);
  const target = product && { product, version: asked[product] ?? "" };
  const choose = (chosen?: VersionChoice) =>
    setAsked({ rancher: null, fleet: null, ...(chosen && { [chosen.product]: chosen.version }) });
  return (
    <UpgradesFrame lead="What a new version of Rancher or Fleet would delete here. Nothing is changed.">
      <div className="card">
        {data && <TargetForm versions={data} target={target} onChoose={choose} />}
        {!data && (error ? <Failed what={WHAT} message={error.message} onRetry={refetch} /> : <Loading what={WHAT} />)}
      </div>
      {target && <VersionResult key={target.product + target.version} target={target} />}
      {!target && data && (
        <Placeholder icon={Milestone} title="Pick the version that you plan to move to">
          Its known hazards are applied to your GitRepos, bundles and releases.
        </Placeholder>
      )}
    </UpgradesFrame>
  );
}
