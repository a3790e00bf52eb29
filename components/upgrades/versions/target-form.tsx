import { type SubmitEvent, useState } from "react";
import type { VersionChoice } from "@/components/shell/api/upgrade-queries";
import { Button } from "@/components/ui/button";
import { Segments } from "@/components/ui/segments";
import { capitalise } from "@/components/ui/text/format";
import { TextField } from "@/components/ui/text-field";
import { PRODUCTS } from "@/lib/server/views/constants";
import type { Product, Versions } from "@/lib/server/views/upgrades";

const OPTIONS = PRODUCTS.map((value) => ({ value, label: capitalise(value) }));

interface Props {
  versions: Versions;
  target?: VersionChoice;
  onChoose: (target?: VersionChoice) => void;
}

export function TargetForm({ versions: { running, targets }, target, onChoose }: Props) {
  const [preferred, setPreferred] = useState<Product>(running.rancher ? "rancher" : "fleet");
  const [typed, setTyped] = useState("");
  const product = target?.product ?? preferred;
  const asked = target?.version ?? "";
  const known = targets[product];
  const listed = known.find(({ version }) => version === asked || version === `v${asked}`);
  const choose = (version: string) => {
    setTyped("");
    setPreferred(product);
    onChoose(version ? { product, version } : undefined);
  };
  const submit = (event: SubmitEvent) => {
    event.preventDefault();
    if (typed.trim()) choose(typed.trim());
  };
  return (
    <form aria-label="Target version" className="flex flex-wrap items-end gap-x-4 gap-y-3 p-4" onSubmit={submit}>
      <dl className="flex gap-x-6 max-lg:w-full lg:border-r lg:pr-6">
        {PRODUCTS.map((one) => (
          <div key={one}>
            <dt className="caption">Running {capitalise(one)}</dt>
            <dd className="text-xl leading-8 font-semibold tracking-tight">
              {running[one] ?? <span className="text-sm font-normal text-muted">Not found</span>}
            </dd>
          </div>
        ))}
      </dl>
      <Segments
        label="What to upgrade"
        options={OPTIONS}
        value={product}
        onChange={(chosen) => {
          setPreferred(chosen);
          if (chosen !== product) onChoose();
        }}
      />
      <label className="block space-y-1">
        <span className="caption block">Upgrade to</span>
        <select
          className="control w-52"
          value={listed?.version ?? asked}
          onChange={(event) => choose(event.target.value)}
        >
          <option value="">{known.length > 0 ? "Pick a version" : "No newer version is known"}</option>
          {asked && !listed && <option>{asked}</option>}
          {known.map(({ version, fleet }) => (
            <option key={version} value={version}>
              {product === "rancher" ? `${version} (Fleet ${fleet})` : version}
            </option>
          ))}
        </select>
      </label>
      <div className="flex items-end gap-2">
        <div className="w-36">
          <TextField label="Or type any version" spellCheck={false} value={typed} onChange={setTyped} />
        </div>
        <Button type="submit">Check</Button>
      </div>
    </form>
  );
}
