import { EyeOff, Info } from "lucide-react";
import dynamic from "next/dynamic";
import { useMemo, useRef, useState } from "react";
import type { Comparison } from "@/lib/drift/types";
import { Loading } from "../list/loading";
import { Scroller } from "../scroller";
import { Segments } from "../segments";
import { Strip } from "../strip";
import { formatNumber } from "../text/format";
import { DiffToolbar } from "./diff-toolbar";
import { DifferenceList, type Wording } from "./difference-list";
import { type DiffPosition, fitsInline, type Hunk, isSamePlace, stopsOf } from "./stops";
import { useDiffMode } from "./use-diff-params";
import { countOf, inListOrder, isNoise, NOISE_VERDICTS } from "./verdicts";

const DiffEditor = dynamic(() => import("./diff-editor").then((module) => module.DiffEditor), {
  ssr: false,
  loading: () => <Loading what="the diff" />,
});

const MASK = /\bmasked-[0-9a-f]+/;
const MODES = [
  { value: "split" as const, label: "Side by side" },
  { value: "inline" as const, label: "Inline" },
];

interface Props extends Wording {
  comparison: Comparison;
  /** Absent where the texts come in one form only. The list then always has the noise. */
  noise?: { shown: boolean; show: (shown: boolean) => void };
  /** Set while this comparison stands in for one that is on its way. */
  outdated?: boolean;
}

export function ComparisonView({ comparison, noise, outdated, ...wording }: Props) {
  const { left, right, leftLabel, rightLabel, differences } = comparison;
  const [mode, setMode] = useDiffMode();
  const [hunks, setHunks] = useState<Hunk[]>();
  const [chosen, setChosen] = useState<DiffPosition>();
  const editor = useRef<HTMLElement>(null);

  const inline = useMemo(() => mode === "inline" && fitsInline(left, hunks), [mode, left, hunks]);
  const showsNoise = noise?.shown ?? true;
  const listed = useMemo(() => differences.filter((one) => showsNoise || !isNoise(one)), [differences, showsNoise]);
  const marked = useMemo(() => differences.filter(isNoise), [differences]);
  const stops = useMemo(() => hunks && stopsOf(hunks, listed), [hunks, listed]);
  const startAtFirst = (computed: Hunk[] | undefined) => {
    setHunks(computed);
    const all = stopsOf(computed ?? [], listed);
    const [leading] = inListOrder(listed);
    setChosen(all.find((stop) => isSamePlace(stop, leading)) ?? all[0]);
  };
  const choose = (place: DiffPosition) => {
    setChosen(place);
    editor.current?.scrollIntoView({ block: "nearest" });
  };

  return (
    <div aria-busy={outdated} className="card overflow-hidden">
      {(MASK.test(left) || MASK.test(right)) && (
        <Strip tone="neutral" icon={EyeOff} title="Secret values are masked.">
          Each is shown as <code className="font-mono text-xs">masked-…</code>. Equal masks stand for equal values, so a
          mask that differs is a key that changed.
        </Strip>
      )}
      <div className="grid grid-cols-1 xl:grid-cols-[21rem_minmax(0,1fr)]">
        <Scroller
          label="List of differences"
          className="max-xl:max-h-96 max-xl:border-b xl:max-h-[calc(70dvh+5rem)] xl:border-r [&>:last-child]:-mb-px"
        >
          <DifferenceList {...wording} comparison={comparison} noise={showsNoise} chosen={chosen} onChoose={choose} />
        </Scroller>
        <section ref={editor} aria-label="Diff">
          <DiffToolbar stops={outdated ? undefined : stops} chosen={chosen} onChoose={choose}>
            <Segments label="Layout" options={MODES} value={mode} onChange={setMode} />
            {noise && (
              <label className="flex min-h-8 cursor-pointer items-center gap-2">
                <input
                  type="checkbox"
                  role="switch"
                  aria-checked={noise.shown}
                  className="switch"
                  checked={noise.shown}
                  onChange={(event) => noise.show(event.target.checked)}
                />
                Show noise ({formatNumber(countOf(comparison, NOISE_VERDICTS))})
              </label>
            )}
          </DiffToolbar>
          {mode === "inline" && !inline && hunks && (
            <Strip tone="neutral" icon={Info}>
              Too much differs to be shown inline.
            </Strip>
          )}
          <div
            className={`border-b bg-sunken py-1.5 text-xs leading-5 font-medium *:px-4 ${inline ? "flex flex-wrap" : "grid grid-cols-2"}`}
          >
            <Side tone="danger" sign="−" label={leftLabel} />
            <Side tone="success" sign="+" label={rightLabel} />
          </div>
          <DiffEditor
            {...{ left, right, leftLabel, rightLabel, chosen, hunks, inline, showsNoise }}
            noise={marked}
            onComputed={startAtFirst}
          />
        </section>
      </div>
    </div>
  );
}

function Side({ tone, sign, label }: { tone: "danger" | "success"; sign: string; label: string }) {
  return (
    <p className="wrap-anywhere">
      <span data-tone={tone} className="toned mr-1.5 rounded px-1 font-mono text-tone">
        {sign}
      </span>
      {label}
    </p>
  );
}
