import { CircleHelp, TriangleAlert } from "lucide-react";
import { useRouter } from "next/navigation";
import { useAskToFinish } from "@/components/shell/api/guard-queries";
import { urls } from "@/components/shell/navigation/urls";
import { Button } from "@/components/ui/button";
import { Callout } from "@/components/ui/callout";
import { CappedList } from "@/components/ui/capped-list";
import { Command } from "@/components/ui/command";
import { ClusterLink } from "@/components/ui/name-links";
import { formatNumber, sentence } from "@/components/ui/text/format";
import type { ObjectRef } from "@/lib/plan/types";
import type { UnfinishedRow } from "@/lib/server/views/guard";

function Objects({ title, objects }: { title: string; objects: ObjectRef[] }) {
  const names = objects.map(({ kind, namespace, name }) => `${kind} ${namespace && `${namespace}/`}${name}`);
  return (
    <div className="min-w-0 space-y-1">
      <h3 className="caption">
        {title} ({formatNumber(objects.length)})
      </h3>
      {names.length === 0 && <p className="text-muted">Nothing</p>}
      <CappedList values={[...new Set(names)]} className="wrap-anywhere">
        {(name) => <li key={name}>{name}</li>}
      </CappedList>
    </div>
  );
}

function Finish({ id, release, commands, canFinish }: UnfinishedRow) {
  const router = useRouter();
  const ask = useAskToFinish();
  if (!canFinish) {
    return (
      <>
        <p>Run this command. What remains is deleted, unless a guard there refuses.</p>
        <Command label={`Finish uninstalling ${release}`} text={commands.finish} />
      </>
    );
  }
  return (
    <>
      <p>Read the plan for what remains, and approve it. Holdfast then runs Helm.</p>
      <Button
        disabled={ask.isPending}
        onClick={() => ask.mutate(id, { onSuccess: ({ deletion }) => router.push(urls.deletion(deletion)) })}
      >
        Finish the uninstall…
      </Button>
      <p role="alert" className="text-danger empty:hidden">
        {ask.error?.message}
      </p>
    </>
  );
}

export function UnfinishedRelease({ row }: { row: UnfinishedRow }) {
  const { release, cluster, chart, gone, remaining, unknown, warnings, commands } = row;
  return (
    <li className="space-y-3 p-4">
      <h2 className="text-base font-semibold wrap-anywhere">
        {release} on <ClusterLink id={cluster} /> <span className="text-sm font-normal text-muted">{chart}</span>
      </h2>
      {warnings.map((warning) => (
        <Callout key={warning} tone="warning" icon={TriangleAlert}>
          <p>{warning}</p>
        </Callout>
      ))}
      {unknown && (
        <Callout tone="unknown" icon={CircleHelp}>
          <p>{sentence(unknown)}</p>
        </Callout>
      )}
      <div className="grid grid-cols-1 gap-4 md:grid-cols-2">
        <Objects title="Gone" objects={gone} />
        <Objects title="Still there" objects={remaining} />
        <div className="min-w-0 space-y-1.5">
          <h3 className="caption">To recover</h3>
          <p>Run this command. Helm creates the deleted objects again, and leaves the rest.</p>
          <Command label={`Restore ${release}`} text={commands.recover} />
        </div>
        <div className="min-w-0 space-y-1.5">
          <h3 className="caption">To finish</h3>
          <Finish {...row} />
        </div>
      </div>
    </li>
  );
}
