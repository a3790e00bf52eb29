import { CircleCheck, CircleHelp, CircleSlash, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { Badge } from "@/components/ui/badge";
import { Callout } from "@/components/ui/callout";
import { CappedList } from "@/components/ui/capped-list";
import { UnifiedDiff } from "@/components/ui/diff/unified-diff";
import { ClusterLink } from "@/components/ui/name-links";
import { Scroller } from "@/components/ui/scroller";
import { RISK_LOOKS } from "@/components/ui/status/looks";
import { listClusters, sentence } from "@/components/ui/text/format";
import type { Look } from "@/components/ui/tone";
import type { GitPatch, TakenPlace } from "@/lib/server/views/git";

const OUTCOMES = {
  proved: { title: "Proved by rendering", tone: "success", icon: CircleCheck },
  partial: { title: "Proved for a part of the drift", tone: "warning", icon: TriangleAlert },
  unproved: { title: "Not proved", tone: "unknown", icon: CircleHelp },
  none: { title: "No patch", tone: "neutral", icon: CircleSlash },
} as const;

const MASKED = { title: "This patch cannot be applied as it is", tone: "warning", icon: TriangleAlert } as const;

const WAYS: Record<NonNullable<TakenPlace["by"]>, Look> = {
  values: { label: "Helm value", tone: "info" },
  file: { label: "Manifest", tone: "info" },
  overlay: { label: "Overlay", tone: "info" },
  kustomize: { label: "Kustomize", tone: "info" },
  git: { label: "Needs no patch", tone: "neutral" },
};
const LEFT_OUT: Look = { label: "Left out", tone: "warning" };

function Section({ title, children }: { title: string; children: ReactNode }) {
  return (
    <section className="space-y-1.5 wrap-anywhere">
      <h3 className="caption">{title}</h3>
      {children}
    </section>
  );
}

const Sentences = ({ texts }: { texts: string[] }) => (
  <CappedList values={texts} most={8} className="list-disc space-y-1 pl-5">
    {(text) => <li key={text}>{sentence(text)}</li>}
  </CappedList>
);

export function GitPatchView({ patch, clusterCount }: { patch: GitPatch; clusterCount: number }) {
  const { outcome, summary, places, otherChanges, doubts, proof, notes, plans } = patch;
  const harmful = plans.filter(({ risk }) => risk !== "routine");
  return (
    <>
      <Callout role="status" {...(outcome !== "none" && !patch.download ? MASKED : OUTCOMES[outcome])}>
        <p>{summary}</p>
        {doubts.length > 0 && <Sentences texts={doubts} />}
      </Callout>
      {harmful.map(({ cluster, risk, findings }) => (
        <Callout key={cluster} tone={RISK_LOOKS[risk].tone} icon={TriangleAlert}>
          <p>
            <Badge {...RISK_LOOKS[risk]} /> The upgrade that this patch causes on <ClusterLink id={cluster} /> is not
            routine.
          </p>
          <Sentences texts={findings} />
        </Callout>
      ))}
      {places.length > 0 && (
        <Section title="What drifted">
          <CappedList values={places} className="space-y-1.5">
            {({ text, by, reason, clusters }) => (
              <li key={`${text} ${clusters[0]}`}>
                <Badge {...(by ? WAYS[by] : LEFT_OUT)} /> {text}
                {clusters.length < clusterCount && <span className="text-muted"> (on {listClusters(clusters)})</span>}
                {reason && <p className="text-muted">{reason}</p>}
              </li>
            )}
          </CappedList>
        </Section>
      )}
      {otherChanges.length > 0 && (
        <Section title="What else it changes">
          <CappedList values={otherChanges} most={10} className="list-disc space-y-1 pl-5">
            {({ object, text, clusters }) => (
              <li key={`${object.kind} ${object.namespace} ${object.name} ${text}`}>
                <span className="font-medium">
                  {object.kind} {object.name}
                </span>
                : {text}
                {clusterCount > 1 && <span className="text-muted"> (on {listClusters(clusters)})</span>}
              </li>
            )}
          </CappedList>
        </Section>
      )}
      {outcome !== "none" && <ThePatch patch={patch} />}
      {notes.length > 0 && (
        <Section title="Before you commit">
          <Sentences texts={notes} />
        </Section>
      )}
      {proof.length > 0 && (
        <Section title="What was checked">
          <Sentences texts={proof} />
        </Section>
      )}
    </>
  );
}

function ThePatch({ patch: { where, steps, diff } }: { patch: GitPatch }) {
  const numbered = steps.map((step, nth) => ({ ...step, number: nth + 1 }));
  return (
    <Section title="The patch">
      <p className="text-muted">{where}</p>
      <CappedList values={numbered} most={20} className="space-y-2">
        {({ text, yaml, number }) => (
          <li key={number} className="space-y-1">
            <p>{steps.length > 1 ? `${number}. ${text}` : text}</p>
            {yaml && (
              <Scroller label={`The YAML of step ${number}`} className="max-h-72 rounded-md border bg-sunken">
                <pre className="px-2.5 py-2 font-mono text-xs">{yaml}</pre>
              </Scroller>
            )}
          </li>
        )}
      </CappedList>
      {diff && (
        <>
          <p>
            {steps.length ? "Also run" : "Run"} <code>git apply</code> on this, in the bundle's folder:
          </p>
          <div className="overflow-hidden rounded-lg border">
            <UnifiedDiff label="The diff" diff={diff} />
          </div>
        </>
      )}
    </Section>
  );
}
